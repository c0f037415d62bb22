import type { Definition, WindowEvent } from "../conversation/definition";
import { appended, single } from "./single";

export interface UnknownData {
  type: string;
  data: unknown;
}

/** Events that need no row, because they only frame others or are shown through a projection. */
const QUIET: ReadonlySet<string> = new Set<WindowEvent["type"]>([
  "permission/preset",
  "sandbox/mode",
  "approval/policy",
  "agent/inbox/spliced",
  "turn/start",
  "turn/end",
  "step/start",
  "step/end",
  "system/message",
  "assistant/attempt",
  "session/title",
  "queue/paused",
  "queue/resumed",
  "session/end-seed",
  "turn/cancelled",
  "job/registered",
  "job/stopping",
  "job/settled",
  "todo/write",
  "subagent/descriptor",
  "model/chosen",
  "model/context",
  "workspace/cloned",
  "workspace/saved",
  "compaction/requested",
  "compaction/start",
  "compaction/end",
]);

/** What dsh logs about its own requests to the model. */
const DSH_QUIET = new Set(["request/header", "request/context", "session/title-llm-request"]);

/** Keeps an event that nobody knows visible. */
export const fallback: Definition<UnknownData, UnknownData> = single("unknown", (event) =>
  QUIET.has(event.type) || DSH_QUIET.has(event.type) || !appended(event) ? undefined : { type: event.type, data: event.data },
);
