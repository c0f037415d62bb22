import type { Definition, WindowEvent } from "../conversation/definition";
import { single } from "./single";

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
]);

/** Keeps an event that nobody knows visible. */
export const fallback: Definition<UnknownData, UnknownData> = single("unknown", ({ type, data }) => (QUIET.has(type) ? undefined : { type, data }));
