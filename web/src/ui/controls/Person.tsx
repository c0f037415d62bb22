import type { ReactNode } from "react";
import type { Author } from "../../generated/protocol";

export function Initial({ name }: { name: string }) {
  return (
    <span className="initial" aria-hidden>
      {Array.from(name)[0]}
    </span>
  );
}

/** The children are tags that follow the name. */
export function Person({ user: { name, email }, children }: { user: Author; children?: ReactNode }) {
  return (
    <>
      <Initial name={name} />
      <span className="entry">
        <span>
          <strong className="clip">{name}</strong>
          {children}
        </span>
        <small className="clip">{email}</small>
      </span>
    </>
  );
}
