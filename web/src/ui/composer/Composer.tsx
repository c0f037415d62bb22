import { ArrowUp, CornerDownRight, Square } from "lucide-react";
import { useEffect } from "react";
import type { PromptMode } from "../../generated/protocol";
import type { Session } from "../../runtime/model/session";
import { GrowingText } from "../controls";
import { attempt } from "../failures";
import { useAccount, useRunning, useStore, useText } from "../hooks";
import { editingKeys, focusMessageBox, MESSAGE_BOX_ID } from "../keys";

/** With no session, sending begins one. */
export function Composer({ session }: { session: Session | undefined }) {
  const t = useText();
  const { drafts, outbox } = useAccount();
  const to = session?.id ?? null;
  const text = useStore(drafts.text(to));
  const running = useRunning(session);
  const blank = text.trim() === "";

  useEffect(() => {
    // On a touch screen, focus would raise the keyboard over what the person came to read.
    if (!matchMedia("(pointer: coarse)").matches) focusMessageBox();
  }, [to]);

  const send = (mode: PromptMode) => {
    if (blank) return;
    outbox.send(to, text, mode);
    drafts.set(to, "");
    focusMessageBox();
  };
  const stop = () => {
    if (session) void attempt(session.cancel());
    focusMessageBox();
  };

  return (
    <div className="composer">
      <GrowingText
        id={MESSAGE_BOX_ID}
        aria-label={t("message")}
        placeholder={t(!session ? "placeholderStart" : running ? "placeholderRunning" : "placeholderIdle")}
        enterKeyHint="send"
        value={text}
        onChange={(event) => drafts.set(to, event.target.value)}
        onKeyDown={editingKeys((event) => send(running && (event.ctrlKey || event.metaKey) ? "steer" : "queue"))}
      />
      <div className="actions">
        <span className="hint clip">{t(running ? "keysRunning" : "keysIdle")}</span>
        {running && (
          <>
            <button className="button" onClick={stop}>
              <Square className="filled" aria-hidden />
              {t("stop")}
            </button>
            <button className="button" disabled={blank} title={t("steerHint")} onClick={() => send("steer")}>
              <CornerDownRight aria-hidden />
              {t("steer")}
            </button>
          </>
        )}
        <button className="button primary" disabled={blank} onClick={() => send("queue")}>
          <ArrowUp aria-hidden />
          {t(running ? "enqueue" : "send")}
        </button>
      </div>
    </div>
  );
}
