import type { Block, Chunk, EndReason, Message, SessionEvent, Source, ToolView } from "../generated/protocol";
import type { LoggedEvent, TransientEvent } from "../runtime/conversation/definition";

export const ANN = { id: "u1", name: "Ann", email: "ann@example.com" };

export const text = (value: string): Block => ({ type: "text", text: value });

export function message(role: Message["role"], content: Block[], source: Source): Message {
  return { id: "m", role, content, source };
}

/** Writes a log for a test, and keeps count of `seq`, turn and step. */
export class Log {
  readonly events: SessionEvent[] = [];
  readonly at = { turn: 0, step: 0 };

  get seq(): number {
    return this.events.length - 1;
  }

  get last(): SessionEvent {
    return this.events.at(-1) as SessionEvent;
  }

  add(type: string, data: unknown, more: Partial<LoggedEvent> = {}): this {
    this.events.push({ seq: this.events.length, time: 1000 + this.events.length, type, data, ...more } as SessionEvent);
    return this;
  }

  turn(): this {
    this.at.step = 0;
    return this.add("turn/start", { turn: ++this.at.turn }).step();
  }

  /** Ends the open step, if there is one, and starts the next. */
  step(): this {
    if (this.at.step > 0) this.add("step/end", { ...this.at });
    this.at.step++;
    return this.add("step/start", { ...this.at });
  }

  end(reason: EndReason = { kind: "completed" }): this {
    return this.add("step/end", { ...this.at }).add("turn/end", { turn: this.at.turn, reason });
  }

  user(said: string, source: Source = { kind: "user", author: ANN }): this {
    return this.add("user/message", message("user", [text(said)], source), { surfaceOp: "append" });
  }

  reply(content: Block[], interrupted?: true): this {
    const data = { ...this.at, message: message("assistant", content, { kind: "model" }), stream: [], interrupted };
    return this.add("assistant/message", data, { surfaceOp: "append" });
  }

  call(callId: string, view?: ToolView): this {
    return this.add("tool/call", { ...this.at, callId, name: "bash", arguments: "{}" }, view && { view });
  }

  result(callId: string, isError = false, view?: ToolView): this {
    const result = { ...message("tool", [text(`of ${callId}`)], { kind: "tool", callId }), toolCallId: callId, isError };
    return this.add("tool/result", { ...this.at, message: result }, { surfaceOp: "append", ...(view && { view }) });
  }

  /** The transient rows of an attempt that begins now. */
  live(chunks: Chunk[]): TransientEvent[] {
    const row = (index: number) => ({ seq: this.seq + (index + 1) / 1024, time: 0 });
    return [
      { ...row(0), type: "live/start", data: { ...this.at } },
      ...chunks.map((chunk, index): TransientEvent => ({ ...row(index + 1), type: "live/chunk", data: { ...this.at, chunk } })),
    ];
  }
}
