import type { Packed, Usage } from "../../generated/protocol";
import type { Definition } from "../conversation/definition";
import { pair } from "./pair";
import { appended } from "./single";
import { gistOf, toolId } from "./tool";

/** A stretch of time in the trajectory. */
export interface Span {
  start: number;
  /** When waiting turned into work: the first token came, or the tool was let run. */
  working?: number;
  end?: number;
  name?: string;
  gist?: string;
  failed?: boolean;
  usage?: Usage;
}

const GIST_CHARS = 200;

export const turnSpan = pair({
  kind: "turn-span",
  target: "trajectory",
  types: ["turn/start", "turn/end"],
  id: ({ data }) => String(data.turn),
  start: ({ time }): Span => ({ start: time }),
  end: (span, { time, data }) => ({ ...span, end: time, failed: data.reason.kind === "error" }),
});

/** From a step's start to its reply, retries included. A step that ends with no reply has failed. */
export const modelSpan: Definition<Span, Span> = {
  kind: "model-span",
  target: "trajectory",
  match(event) {
    if (event.type !== "step/start" && event.type !== "step/end" && (event.type !== "assistant/message" || !appended(event))) return null;
    return { id: `${event.data.turn}.${event.data.step}`, role: event.type === "step/start" ? "start" : "update" };
  },
  start: ({ event }) => ({ start: event.time }),
  update(span, { event }) {
    if (event.type !== "assistant/message") return span.end === undefined ? { ...span, end: event.time, failed: true } : span;
    const { stream, usage, message } = event.data;
    return { ...span, working: timeOf(stream[0]), end: event.time, usage, name: message.source.model };
  },
  buildViewNode: ({ state }) => (state ? { data: state } : null),
};

export const toolSpan: Definition<Span, Span> = {
  kind: "tool-span",
  target: "trajectory",
  match(event) {
    const id = toolId(event);
    return id === undefined ? null : { id, role: event.type === "tool/call" ? "start" : "update" };
  },
  start({ event }) {
    if (event.type !== "tool/call") throw new Error(`a tool's span cannot start with ${event.type}`);
    const gist = gistOf(event.view?.for === "call" ? event.view.view : undefined, event.data.arguments);
    return { start: event.time, name: event.data.name, gist: gist.slice(0, GIST_CHARS) };
  },
  update: (span, { event }) => (event.type === "tool/result" ? { ...span, end: event.time, failed: event.data.message.isError === true } : { ...span, working: event.time }),
  buildViewNode: ({ state }) => (state ? { data: state } : null),
};

function timeOf(packed: Packed | undefined): number | undefined {
  return packed?.type === "chunk" ? packed.time : packed?.time0;
}
