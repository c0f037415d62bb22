import { useState } from "react";
import { useAction } from "../controls/action";
import { useAccount, useText } from "../hooks";
import { hrefOf } from "../route";
import { Section } from "./Section";

/** `remuda login` waits with a token of which the address holds the hash. Confirming makes it this person's. */
export function TerminalSignIn({ hash }: { hash: string }) {
  const t = useText();
  const { me, identity } = useAccount();
  const [done, setDone] = useState(false);
  const confirming = useAction();
  const code = hash.slice(0, 8).toUpperCase();
  const confirm = async () => {
    await identity.createToken({ name: `Terminal ${code}`, tokenHash: hash });
    setDone(true);
  };
  if (done) return <p role="status">{t("terminalDone")}</p>;
  return (
    <Section title={t("terminalTitle", { code })} why={t("terminalWhy", { tenant: me.tenant })}>
      <div className="buttons">
        <button className="button primary" onClick={() => void confirming.run(confirm())}>
          {t("terminalConfirm")}
        </button>
        <a className="button" href={hrefOf(null)}>
          {t("cancel")}
        </a>
      </div>
      {confirming.problem}
    </Section>
  );
}
