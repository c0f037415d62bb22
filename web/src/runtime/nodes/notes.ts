import type { CompactionSummary, EndReason, ModelRetry, SessionEvent, TurnRef } from "../../generated/protocol";
import type { Location, WindowEvent } from "../conversation/definition";
import { single } from "./single";

export type RetryData = ModelRetry & { dueAt: number };

export const retry = single<RetryData>("retry", (event) => (event.type === "model/retry" ? { ...event.data, dueAt: event.time + event.data.delayMs } : undefined));

/** A turn that did not simply complete: it failed, was stopped, or ran out of tokens. */
export const turnError = single<EndReason>("turn-error", (event) =>
  event.type === "turn/end" && event.data.reason.kind !== "completed" ? event.data.reason : undefined,
);

/** The place where a turn can be copied or forked. */
export const turnEnd = single<{ seq: number }>("turn-end", (event) => (event.type === "turn/end" ? { seq: event.seq } : undefined));

/** Another node took the session over in mid-turn. */
export const takeover = single<TurnRef>("takeover", (event) => (event.type === "turn/recovered" ? event.data : undefined));

export const changes = single<TurnRef & { seq: number }>("changes", (event) => (event.type === "workspace/changes" ? { turn: event.data.turn, seq: event.seq } : undefined));

/** From here on the model sees a summary in place of what came before. The transcript keeps all of it. */
export const compaction = single<CompactionSummary>("compaction", (event) => (event.type === "compaction/summary" ? event.data : undefined));

const REMARKS = ["permission/preset", "model/chosen", "session/end-seed", "session/imported", "subagent/catalog", "workspace/requested", "workspace/clone-failed", "workspace/waiting", "compaction/failed"] as const;

export type Remark = Extract<SessionEvent, { type: (typeof REMARKS)[number] }>;

function isRemark(event: WindowEvent): event is Remark {
  // What a session was set up with is on show in the composer. Only a person's change of it is news.
  if (event.type === "permission/preset" || event.type === "model/chosen") return event.data.by !== undefined;
  if (event.type === "session/end-seed") return event.data.inherited === true;
  return (REMARKS as readonly string[]).includes(event.type);
}

/** Each turn tries a failed clone again, and its own error tells how that went. */
function isTurnsClone({ type }: Remark, location: Location): boolean {
  return (type === "workspace/requested" || type === "workspace/clone-failed") && "turn" in location;
}

/** Something that is told in one line. */
export const remark = single<Remark>(
  "remark",
  (event) => (isRemark(event) ? event : undefined),
  (data, location) => ({ data, visibility: isTurnsClone(data, location) ? "hidden" : "visible" }),
);
