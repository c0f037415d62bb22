import type { AssistantMessage, Block, Chunk } from "../../generated/protocol";
import type { Definition } from "../conversation/definition";
import { textOf } from "./messages";
import { appended } from "./single";

export interface AssistantData {
  blocks: readonly Block[];
  status: "streaming" | "complete" | "interrupted";
}

/**
 * One reply per step. Live, it starts with its attempt and grows by chunks. The logged message is a whole value,
 * so it needs no start: that is all a replayed log has, and all that is left when the chunks retire.
 */
export const assistant: Definition<AssistantData, AssistantData> = {
  kind: "assistant",
  target: "chat",

  match(event) {
    if (event.type !== "live/start" && event.type !== "live/chunk" && (event.type !== "assistant/message" || !appended(event))) return null;
    return { id: `${event.data.turn}.${event.data.step}`, role: event.type === "live/start" ? "start" : "update" };
  },

  start: () => ({ blocks: [], status: "streaming" }),

  update: (state, { event }) => (event.type === "live/chunk" ? { ...state, blocks: grow(state.blocks, event.data.chunk) } : state),

  publication: ({ event }) => (event.type === "live/chunk" ? "animation-frame" : "immediate"),

  // The turn's last words, which its end offers for copying.
  buildLocationData: ({ latest: { event } }, scope) => (scope.kind === "turn" && event.type === "assistant/message" && textOf(event.data.message.content)) || null,

  buildViewNode({ state, latest: { event } }) {
    const data = event.type === "assistant/message" ? settled(event.data) : state;
    return data ? { data, visibility: data.blocks.some(shows) ? "visible" : "hidden" } : null;
  },
};

function settled({ message, interrupted }: AssistantMessage): AssistantData {
  return { blocks: message.content, status: interrupted ? "interrupted" : "complete" };
}

/** A tool call gets a row of its own from `tool/call`. */
function shows(block: Block): boolean {
  return block.type === "text" || block.type === "reasoning" ? block.text !== "" : (block.type as string) !== "tool-call";
}

function grow(blocks: readonly Block[], chunk: Chunk): readonly Block[] {
  if (!("index" in chunk)) return blocks;
  const block = next(blocks[chunk.index], chunk);
  return block ? blocks.toSpliced(chunk.index, 1, block) : blocks;
}

function next(block: Block | undefined, chunk: Chunk): Block | undefined {
  switch (chunk.type) {
    case "block-start":
      return chunk.blockType === "tool-call" ? { type: "tool-call", id: "", name: "", arguments: "" } : { type: chunk.blockType, text: "" };
    case "text-delta":
    case "reasoning-delta": {
      const type = chunk.type === "text-delta" ? "text" : "reasoning";
      return { type, text: (block?.type === type ? block.text : "") + chunk.text };
    }
    case "tool-call-delta": {
      const call = block?.type === "tool-call" ? block : { name: "", arguments: "" };
      return { type: "tool-call", id: chunk.id, name: chunk.name ?? call.name, arguments: call.arguments + chunk.argumentsDelta };
    }
    case "block-end":
      return chunk.block;
    default:
      return undefined;
  }
}
