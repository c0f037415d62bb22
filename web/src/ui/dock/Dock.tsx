import { Bot } from "lucide-react";
import type { Session } from "../../runtime/model/session";
import { Composer } from "../composer/Composer";
import { FailureNotice } from "../failures";
import { useAccount, useMay, useSession, useStore, useText } from "../hooks";
import { ImportNotices } from "../import/ImportNotices";
import { DemoNotice } from "../notices";
import { hrefOf } from "../route";
import { titleOf } from "../sidebar/rows";
import { ApprovalRequest } from "./ApprovalRequest";
import { QuestionForm } from "./QuestionForm";
import { QueueDock } from "./QueueDock";
import { Todos } from "./Todos";
import { UnsentPrompts } from "./UnsentPrompts";
import { ViewerNotice } from "./ViewerNotice";

/** One composer serves every page, so that focus and half-typed text survive the start of a session. */
export function Dock({ session, composing }: { session: Session | undefined; composing: boolean }) {
  const mayPrompt = useMay("prompter");
  return (
    <div className="dock">
      <FailureNotice />
      <ImportNotices />
      {composing && (
        <>
          {session && (
            <div key={session.id} className="trays">
              <div>
                <Todos />
                <QueueDock />
                <WaitingSubagents />
                <Asks />
              </div>
            </div>
          )}
          <UnsentPrompts to={session?.id ?? null} />
          {mayPrompt ? <Composer session={session} /> : <ViewerNotice />}
          <DemoNotice brief={session !== undefined} />
        </>
      )}
    </div>
  );
}

/** One thing at a time, oldest first. */
function Asks() {
  const { approvals, questions } = useStore(useSession().pending);
  const [[approval], [question]] = [approvals, questions];
  if (approval) return <ApprovalRequest key={approval.approvalId} approval={approval} others={approvals.length + questions.length - 1} />;
  return question && <QuestionForm key={question.questionId} pending={question} />;
}

/** A subagent asks in its own session, and its parent would seem to hang. */
function WaitingSubagents() {
  const t = useText();
  const { id } = useSession();
  const { rows } = useStore(useAccount().sessions.list.state);
  const waiting = rows.filter((row) => row.waiting && row.origin === "subagent" && row.parentSessionId === id);
  return waiting.map((row) => (
    <div key={row.sessionId} className="notice" role="status">
      <Bot aria-hidden />
      <p>
        {t("subagentWaits")} <a href={hrefOf(row.sessionId)}>{titleOf(row, t)}</a>
      </p>
    </div>
  ));
}
