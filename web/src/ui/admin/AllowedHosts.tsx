import { useState } from "react";
import { Loaded, useLoad } from "../controls/load";
import { attempt } from "../failures";
import { useAccount, useText } from "../hooks";

export function AllowedHosts() {
  const t = useText();
  const { me, settings } = useAccount();
  return (
    <section aria-label={t("allowedHosts")}>
      <h2>{t("allowedHosts")}</h2>
      <p>{t("allowedWhy", { tenant: me.tenant })}</p>
      <Loaded load={useLoad(settings.allowedHosts)}>{(hosts) => <Editor hosts={hosts} />}</Loaded>
    </section>
  );
}

function Editor({ hosts }: { hosts: string[] }) {
  const t = useText();
  const { settings } = useAccount();
  const [{ text, state }, setForm] = useState({ text: hosts.join("\n"), state: "loaded" });
  const save = async () => {
    const saved = await settings.setAllowedHosts(text.split(/[\s,]+/).filter(Boolean));
    setForm({ text: saved.join("\n"), state: "saved" });
  };
  return (
    <>
      <textarea className="field" rows={4} spellCheck={false} autoCapitalize="off" aria-label={t("allowedHosts")} placeholder="packages.example.com" value={text} onChange={({ target }) => setForm({ text: target.value, state: "edited" })} />
      <div className="buttons">
        <small role="status">{state === "saved" && t("saved")}</small>
        <button className="button primary" disabled={state !== "edited"} onClick={() => void attempt(save())}>
          {t("save")}
        </button>
      </div>
    </>
  );
}
