import { ShieldQuestion } from "lucide-react";
import { useEffect, useState } from "react";
import type { PendingApproval } from "../../generated/protocol";
import type { Session } from "../../runtime/model/session";
import { tool, type ToolData } from "../../runtime/nodes/tool";
import { CallView } from "../cards/CallView";
import { Loading } from "../controls";
import { attempt } from "../failures";
import { useAccount, useMay, useSession, useStore, useText } from "../hooks";
import { offerMessageBox } from "../keys";

/** The running call with this id. It is in the newest step, but a page of huge events may have ended before it. */
function useCall(session: Session, callId: string): ToolData | undefined {
  const view = session.conversation.views.chat;
  const keys = useStore(view.order);
  const paging = useStore(session.paging);
  const dataOf = (key: string) => (view.get(key)?.kind === tool.kind ? (view.get(key)?.data as ToolData) : undefined);
  const newest = dataOf(keys.findLast((key) => dataOf(key)?.callId === callId) ?? "");
  const behind = (session.window.newestSeq ?? -1) < session.pending.get().seq;
  // Until the log has caught up with the request, a finished call of this id may be an earlier one.
  const call = behind && newest?.status !== "running" ? undefined : newest;
  useEffect(() => {
    if (!call && !behind && paging === "idle") void session.loadOlder();
  }, [session, call, behind, paging]);
  return call;
}

export function ApprovalRequest({ approval: { approvalId, callId, toolName, reason, subject }, others }: { approval: PendingApproval; others: number }) {
  const t = useText();
  const session = useSession();
  const call = useCall(session, callId);
  const mayDecide = useMay("approver");
  const { me } = useAccount();
  const foreign = subject?.kind === "push" && (subject.credentialOf ?? me.user.id) !== me.user.id;
  const [sent, setSent] = useState(false);
  const decide = async (outcome: "allowed-once" | "rejected") => {
    setSent(true);
    offerMessageBox();
    setSent(await attempt(session.agent.approve(approvalId, outcome)));
  };
  const title = subject?.kind === "host" ? t("allowHost", subject) : subject?.kind === "push" ? t("allowPush", { url: subject.url }) : t("allowCall", { tool: toolName });
  return (
    <section className="ask" aria-label={t("approval")}>
      <h2 aria-live="polite">
        <ShieldQuestion aria-hidden />
        {title}
      </h2>
      {/* The reason for a host or a push only says the title again, in English. */}
      {reason && subject?.kind !== "host" && subject?.kind !== "push" && <p className="reason">{reason}</p>}
      {subject?.kind === "push" && <code className="reason">{subject.refs.join(", ")}</code>}
      <div className="card subject" tabIndex={0}>
        {call ? <CallView tool={call} /> : <Loading label={t("loading")} />}
      </div>
      {(foreign || !mayDecide) && <p className="reason">{t(foreign ? "foreignCredential" : "approverDecides")}</p>}
      <div className="buttons" hidden={!mayDecide}>
        {others > 0 && <small className="spacer">{t("morePending", { count: others })}</small>}
        <button className="button" disabled={sent} onClick={() => void decide("rejected")}>
          {t("reject")}
        </button>
        {/* Nobody allows what they cannot see. The second click of a double click would fall on the next request. */}
        <button className="button primary" disabled={sent || foreign || !(call ?? subject)} onClick={({ detail }) => detail < 2 && void decide("allowed-once")}>
          {t(subject?.kind === "host" ? "allowForSession" : "allow")}
        </button>
      </div>
    </section>
  );
}
