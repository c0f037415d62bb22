import type { Author, Block, Message, Reference } from "../../generated/protocol";
import type { WindowEvent } from "../conversation/definition";
import { appended, single } from "./single";

export interface UserData {
  content: Block[];
  author: Author | undefined;
  references: Reference[] | undefined;
  seq: number;
  time: number;
  /** It was sent into a turn that was already running. */
  steering: boolean;
}

export interface InjectedData {
  source: string;
  summary: string | undefined;
  content: Block[];
}

function messageOf(event: WindowEvent): Message | undefined {
  return event.type === "user/message" && appended(event) ? event.data : undefined;
}

/** A prompt and a steering message are the same event. Only the place tells them apart: a prompt opens step 1. */
export const user = single<UserData>(
  "user",
  (event) => {
    const message = messageOf(event);
    if (message?.source.kind !== "user") return undefined;
    return { content: message.content, author: message.source.author, references: message.source.references, seq: event.seq, time: event.time, steering: false };
  },
  (data, location) => ({ data: { ...data, steering: location.kind === "step" && location.step > 1 } }),
);

/** Whatever reached the model as a user message but was not written by a person, known source or not. */
export const injected = single<InjectedData>("injected", (event) => {
  const message = messageOf(event);
  if (!message || message.source.kind === "user") return undefined;
  return { source: message.source.kind, summary: message.source.summary, content: message.content };
});

export function textOf(content: readonly Block[]): string {
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");
}
