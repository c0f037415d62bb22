import type { Definition } from "../../runtime/conversation/definition";
import { assistant } from "../../runtime/nodes/assistant";
import { fallback } from "../../runtime/nodes/fallback";
import { injected, user } from "../../runtime/nodes/messages";
import { retry, takeover, turnError } from "../../runtime/nodes/notes";
import { tool } from "../../runtime/nodes/tool";
import { type NodeRenderer, slots } from "../slots";
import { AssistantReply } from "./AssistantReply";
import { Unknown } from "./blocks";
import { InjectedContext, UserMessage } from "./messages";
// Declares the slot.
import "./NodeSeat";
import { RetryNote, TakeoverNote, TurnError } from "./notes";
import { ToolRow } from "./ToolRow";

/** Taking the definition, and not just its kind, makes the compiler check that both agree on the data. */
export function registerRenderer<State, Data>(definition: Definition<State, Data>, renderer: NodeRenderer<NoInfer<Data>>): void {
  slots.register("conversation.chat.node", definition.kind, renderer as NodeRenderer);
}

export function registerBuiltInRenderers(): void {
  registerRenderer(user, UserMessage);
  registerRenderer(injected, InjectedContext);
  registerRenderer(assistant, AssistantReply);
  registerRenderer(tool, ToolRow);
  registerRenderer(retry, RetryNote);
  registerRenderer(turnError, TurnError);
  registerRenderer(takeover, TakeoverNote);
  registerRenderer(fallback, ({ data }) => <Unknown label={data.type} value={data.data} />);
}
