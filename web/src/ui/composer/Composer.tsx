import { ArrowUp, CornerDownRight, Paperclip, Square } from "lucide-react";
import { useEffect } from "react";
import type { PromptMode } from "../../generated/protocol";
import type { Session } from "../../runtime/model/session";
import { FilePicker } from "../controls/FilePicker";
import { attempt } from "../failures";
import { useAccount, useRunning, useStore, useText } from "../hooks";
import { focusMessageBox, offerMessageBox } from "../keys";
import { DropZone, Enclosures, useAttach } from "./Enclosures";
import { MessageBox } from "./MessageBox";
import { SessionPickers } from "./pickers";
import { chosenSetup, RepositoryFields, SetupPickers } from "./Setup";

/** With no session, sending begins one. */
export function Composer({ session }: { session: Session | undefined }) {
  const t = useText();
  const { drafts, outbox } = useAccount();
  const to = session?.id ?? null;
  const text = useStore(drafts.text(to));
  const enclosures = useStore(drafts.enclosures(to));
  const running = useRunning(session);
  const attach = useAttach(to);
  const blank = text.trim() === "" && enclosures.length === 0;

  useEffect(offerMessageBox, [to]);

  const send = (mode: PromptMode) => {
    if (blank) return;
    const prompt = () => outbox.send(to, text, mode, { enclosures, setup: session ? undefined : chosenSetup() });
    drafts.clear(to);
    focusMessageBox();
    if (!session || enclosures.length > 0 || !/^\/[\w-]+(\s|$)/.test(text)) prompt();
    else void attempt(session.agent.runCommand(text.trim()).then((ran) => ran || prompt())).then((worked) => worked || drafts.restore(to, text));
  };
  const stop = () => {
    if (session) void attempt(session.cancel());
    focusMessageBox();
  };

  return (
    <div className="composer" data-running={running}>
      <DropZone attach={attach} importsAround={!session} />
      <Enclosures to={to} />
      <MessageBox
        session={session}
        placeholder={t(!session ? "placeholderStart" : running ? "placeholderRunning" : "placeholderIdle")}
        submit={(event) => send(running && (event.ctrlKey || event.metaKey) ? "steer" : "queue")}
        attach={attach}
      />
      <div className="actions">
        <FilePicker icon={Paperclip} label={t("attach")} picked={attach} />
        {session ? <SessionPickers /> : <SetupPickers />}
        <span className="spacer" />
        {running && (
          <button className="button" onClick={stop}>
            <Square className="filled" aria-hidden />
            <span>{t("stop")}</span>
          </button>
        )}
        {running && !blank && (
          <button className="button" title={`${t("steerHint")} (Ctrl+Enter)`} onClick={() => send("steer")}>
            <CornerDownRight aria-hidden />
            <span>{t("steer")}</span>
          </button>
        )}
        <button className="button primary" disabled={blank} title={t(running ? "keysRunning" : "keysIdle")} onClick={() => send("queue")}>
          <ArrowUp aria-hidden />
          <span>{t(running ? "enqueue" : "send")}</span>
        </button>
      </div>
      {!session && <RepositoryFields />}
    </div>
  );
}
