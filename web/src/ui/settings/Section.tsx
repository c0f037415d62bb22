import type { ReactNode } from "react";
import { Phrase } from "../controls";

export function Section({ title, why, children }: { title: string; why?: string; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      <p>{why && <Phrase text={why} />}</p>
      {children}
    </section>
  );
}
