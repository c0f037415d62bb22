import type { ApprovalAsked, ApprovalDecided, Author, CommandDone, Question } from "../../generated/protocol";
import { pair } from "./pair";

export interface ApprovalData {
  asked: ApprovalAsked;
  decided?: ApprovalDecided;
}

export interface QuestionData {
  questions: Question[];
  answeredBy?: Author;
}

export interface CommandData {
  line: string;
  by: Author | undefined;
  done?: CommandDone;
}

/** The record of an approval. What still waits is asked from `session/pending`, which needs no page to be loaded. */
export const approval = pair({
  kind: "approval",
  types: ["approval/asked", "approval/decided"],
  id: ({ data }) => data.id,
  start: ({ data }): ApprovalData => ({ asked: data }),
  end: (state, { data }) => ({ ...state, decided: data }),
});

export const question = pair({
  kind: "question",
  types: ["question/asked", "question/answered"],
  id: ({ data }) => data.id,
  start: ({ data }): QuestionData => ({ questions: data.questions }),
  end: (state, { data }) => ({ ...state, answeredBy: data.by }),
});

export const command = pair({
  kind: "command",
  types: ["command/run", "command/done"],
  id: ({ data }) => data.commandId,
  start: ({ data }): CommandData => ({ line: `/${data.name} ${data.args?.trim() ?? ""}`.trim(), by: data.source.author }),
  end: (state, { data }) => ({ ...state, done: data }),
});
