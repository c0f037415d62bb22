import type { Definition } from "../../runtime/conversation/definition";
import { assistant } from "../../runtime/nodes/assistant";
import { fallback } from "../../runtime/nodes/fallback";
import { approval, command, question } from "../../runtime/nodes/interactions";
import { injected, user } from "../../runtime/nodes/messages";
import { changes, compaction, remark, retry, takeover, turnEnd, turnError } from "../../runtime/nodes/notes";
import { tool } from "../../runtime/nodes/tool";
import { type NodeRenderer, slots } from "../slots";
import { AssistantReply } from "./AssistantReply";
import { Unknown } from "./blocks";
import { ApprovalNote, CommandNote, QuestionNote } from "./interactions";
import { InjectedContext, UserMessage } from "./messages";
// Declares the slot.
import "./NodeSeat";
import { RetryNote, TakeoverNote, TurnError } from "./notes";
import { RemarkNote } from "./RemarkNote";
import { ToolRow } from "./ToolRow";
import { ChangesLink, CompactionMark, TurnActions } from "./turns";

/** Taking the definition, and not just its kind, makes the compiler check that both agree on the data. */
export function registerRenderer<State, Data>(definition: Definition<State, Data>, renderer: NodeRenderer<NoInfer<Data>>): () => void {
  return slots.register("conversation.chat.node", definition.kind, renderer as NodeRenderer);
}

export function registerBuiltInRenderers(): void {
  registerRenderer(user, UserMessage);
  registerRenderer(injected, InjectedContext);
  registerRenderer(assistant, AssistantReply);
  registerRenderer(tool, ToolRow);
  registerRenderer(approval, ApprovalNote);
  registerRenderer(question, QuestionNote);
  registerRenderer(command, CommandNote);
  registerRenderer(remark, RemarkNote);
  registerRenderer(changes, ChangesLink);
  registerRenderer(compaction, CompactionMark);
  registerRenderer(turnEnd, TurnActions);
  registerRenderer(retry, RetryNote);
  registerRenderer(turnError, TurnError);
  registerRenderer(takeover, TakeoverNote);
  registerRenderer(fallback, ({ data }) => <Unknown label={data.type} value={data.data} />);
}
