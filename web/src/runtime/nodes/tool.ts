import type { Block } from "../../generated/protocol";
import type { Definition } from "../conversation/definition";
import { appended } from "./single";

export interface ToolData {
  name: string;
  /** Exactly what the model wrote, which need not be JSON. */
  arguments: string;
  status: "running" | "done" | "failed";
  output: readonly Block[];
}

/** A later step may use a call id again, so the id includes the turn and step. */
export const tool: Definition<ToolData, ToolData> = {
  kind: "tool",
  target: "chat",

  match(event) {
    if (event.type === "tool/call") return { id: `${event.data.turn}.${event.data.step}.${event.data.callId}`, role: "start" };
    if (event.type !== "tool/result" || !appended(event)) return null;
    const { turn, step, message } = event.data;
    const callId = message.toolCallId ?? message.source.callId;
    return callId === undefined ? null : { id: `${turn}.${step}.${callId}`, role: "update" };
  },

  start({ event }) {
    if (event.type !== "tool/call") throw new Error(`a tool row cannot start with ${event.type}`);
    return { name: event.data.name, arguments: event.data.arguments, status: "running", output: [] };
  },

  update(state, { event }) {
    if (event.type !== "tool/result") return state;
    const { isError, content } = event.data.message;
    return { ...state, status: isError ? "failed" : "done", output: content };
  },

  buildViewNode: ({ state }) => (state ? { data: state } : null),
};
