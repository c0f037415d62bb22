import type { AttemptStart, LiveBaseline, LiveFrame, SessionEvent } from "../../generated/protocol";
import type { TransientEvent } from "../conversation/definition";
import { type TimedChunk, unpack } from "./packed";

export interface LiveSink {
  append(event: SessionEvent): void;
  appendTransient(event: TransientEvent): void;
  retireTransients(): void;
}

/** A power of two keeps positions exact, and this one leaves room for more chunks than a reply can have. */
const POSITION_STEP = 2 ** -24;

interface Attempt extends AttemptStart {
  nextIndex: number;
  rows: number;
  /** The logged reply and whatever follows it, kept from view until the attempt ends. */
  held: SessionEvent[];
}

/** Merges the log and the live frames of one stream, so that a reply is either being written or whole. */
export class LiveReply {
  private revision = 0;
  private attempt: Attempt | undefined;

  constructor(private readonly sink: LiveSink) {}

  /** A stream opened. The window holds no transient rows at this point. */
  seed({ revision, activeAttempt }: LiveBaseline): void {
    this.revision = revision;
    this.attempt = undefined;
    if (!activeAttempt) return;
    const chunks = unpack(activeAttempt.stream);
    const attempt = this.begin(activeAttempt, chunks[0]?.time ?? 0);
    attempt.nextIndex = activeAttempt.nextIndex;
    for (const chunk of chunks) this.show(attempt, chunk);
  }

  event(event: SessionEvent): void {
    const { attempt } = this;
    if (attempt && (attempt.held.length > 0 || settles(event, attempt))) {
      attempt.held.push(event);
      return;
    }
    this.sink.append(event);
    if (event.type === "step/end") this.sink.retireTransients();
  }

  frame(frame: LiveFrame): "gap" | undefined {
    if (frame.revision !== ++this.revision) return "gap";
    const { attempt } = this;
    if (frame.type === "start") {
      if (attempt) return "gap";
      this.sink.retireTransients();
      this.begin(frame, 0);
      return undefined;
    }
    if (attempt?.attemptId !== frame.attemptId || frame.index !== attempt.nextIndex++) return "gap";
    if (frame.type === "chunk") {
      this.show(attempt, frame);
      return undefined;
    }
    this.attempt = undefined;
    const [reply] = attempt.held;
    const succeeded = frame.outcome.kind === "committed" && reply?.type === "assistant/message" && !reply.data.interrupted;
    for (const event of attempt.held) this.event(event);
    if (!succeeded) this.sink.retireTransients();
    return undefined;
  }

  private begin({ attemptId, turn, step, startedAfterSeq }: AttemptStart, time: number): Attempt {
    const attempt = (this.attempt = { attemptId, turn, step, startedAfterSeq, nextIndex: 0, rows: 0, held: [] });
    this.sink.appendTransient({ type: "live/start", seq: nextPosition(attempt), time, data: { turn, step } });
    return attempt;
  }

  private show(attempt: Attempt, { time, chunk }: TimedChunk): void {
    const { turn, step } = attempt;
    this.sink.appendTransient({ type: "live/chunk", seq: nextPosition(attempt), time, data: { turn, step, chunk } });
  }
}

/** Counted from where the attempt began, so that events logged meanwhile, or a reconnect, move nothing. */
function nextPosition(attempt: Attempt): number {
  return attempt.startedAfterSeq + ++attempt.rows * POSITION_STEP;
}

function settles(event: SessionEvent, { turn, step }: Attempt): boolean {
  return (event.type === "assistant/message" || event.type === "assistant/attempt") && event.data.turn === turn && event.data.step === step;
}
