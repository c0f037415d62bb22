import type { Block, CallCard, ResultCard } from "../../generated/protocol";
import type { Definition, WindowEvent } from "../conversation/definition";
import { appended } from "./single";

export interface ToolData {
  callId: string;
  name: string;
  /** Exactly what the model wrote, which need not be JSON. */
  arguments: string;
  status: "running" | "done" | "failed";
  output: readonly Block[];
  /** The host's presenter picks the cards. A tool that it does not know has none. */
  call: CallCard | undefined;
  result: ResultCard | undefined;
}

/** A later step may use a call id again, so the id includes the turn and step. */
export function toolId(event: WindowEvent): string | undefined {
  if (event.type === "tool/call" || event.type === "tool/started") return `${event.data.turn}.${event.data.step}.${event.data.callId}`;
  if (event.type !== "tool/result" || !appended(event)) return undefined;
  const { turn, step, message } = event.data;
  const callId = message.toolCallId ?? message.source.callId;
  return callId === undefined ? undefined : `${turn}.${step}.${callId}`;
}

export const tool: Definition<ToolData, ToolData> = {
  kind: "tool",
  target: "chat",

  match(event) {
    const id = event.type === "tool/started" ? undefined : toolId(event);
    return id === undefined ? null : { id, role: event.type === "tool/call" ? "start" : "update" };
  },

  start({ event }) {
    if (event.type !== "tool/call") throw new Error(`a tool row cannot start with ${event.type}`);
    const { callId, name } = event.data;
    const call = event.view?.for === "call" ? event.view.view : undefined;
    return { callId, name, arguments: event.data.arguments, status: "running", output: [], call, result: undefined };
  },

  update(state, { event }) {
    if (event.type !== "tool/result") return state;
    const { isError, content } = event.data.message;
    return { ...state, status: isError ? "failed" : "done", output: content, result: event.view?.for === "result" ? event.view.view : undefined };
  },

  buildViewNode: ({ state }) => (state ? { data: state } : null),
};

/** One line that says what a call is about. */
export function gistOf(call: CallCard | undefined, fallback: string): string {
  if (call?.card === "terminal") return call.command;
  if (call?.card === "diff") return call.diffs.map(({ path }) => path).join(", ");
  return call?.card === "generic" ? (call.detail ?? "") : fallback;
}
