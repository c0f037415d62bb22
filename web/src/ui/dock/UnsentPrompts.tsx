import { Pencil, RotateCw } from "lucide-react";
import type { Recipient } from "../../runtime/model/drafts";
import type { Unsent } from "../../runtime/model/outbox";
import { IconButton } from "../controls";
import { explain } from "../failures";
import { useAccount, useStore, useText } from "../hooks";
import { focusMessageBox } from "../keys";

const PREVIEW_CHARS = 300;

export function UnsentPrompts({ to }: { to: Recipient }) {
  const t = useText();
  const { outbox, drafts } = useAccount();
  const prompts = useStore(outbox.prompts).filter((prompt) => prompt.to === to);
  if (prompts.length === 0) return null;

  const takeBack = ({ requestId, text, enclosures = [] }: Unsent) => {
    drafts.restore(to, text, enclosures.filter((one) => one.kind === "session" || (one.file ?? one.receiptId) !== undefined));
    outbox.discard(requestId);
    focusMessageBox();
  };
  return (
    <section className="tray" aria-label={t("unsent")}>
      <ul>
        {prompts.map((prompt) => (
          <li key={prompt.requestId}>
            <div className="text">
              <p className="clip">{prompt.text.slice(0, PREVIEW_CHARS) || prompt.enclosures?.map(({ name }) => name).join(", ")}</p>
              {prompt.error && <p role="alert">{t("notSent", { reason: explain(prompt.error, t) })}</p>}
            </div>
            {prompt.error ? (
              <>
                <IconButton icon={RotateCw} label={t("tryAgain")} onClick={() => outbox.retry(({ requestId }) => requestId === prompt.requestId)} />
                <IconButton icon={Pencil} label={t("edit")} onClick={() => takeBack(prompt)} />
              </>
            ) : (
              <span className="tag">{t("sending")}</span>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
