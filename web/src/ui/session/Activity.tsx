import { useMay, useProjection, useRunning, useSession, useStore, useText } from "../hooks";

/** What the session is busy with, under its last row. */
export function Activity() {
  const t = useText();
  const session = useSession();
  const { approvals, questions } = useStore(session.pending);
  const mine = useMay(approvals.length > 0 ? "approver" : "prompter");
  const states = [
    [mine ? "waitingForYou" : "waitingForOthers", approvals.length + questions.length > 0],
    ["cloning", useProjection("workspace", (workspace) => workspace?.status === "cloning")],
    ["compacting", useStore(session.window.compacting)],
    ["working", useRunning(session)],
  ] as const;
  const state = states.find(([, holds]) => holds)?.[0];
  return (
    <p className="working">
      {state && (
        <>
          <span className="pulse" />
          {t(state)}
        </>
      )}
    </p>
  );
}
