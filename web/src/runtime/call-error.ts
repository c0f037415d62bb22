import type { ErrorCode } from "../generated/protocol";

/** `network`: no answer came, so the call may or may not have taken effect. `file-lost`: a reload took an attachment. */
export type CallErrorCode = ErrorCode | "network" | "file-lost";

const PASSING: readonly CallErrorCode[] = ["network", "gateway/unavailable", "gateway/rate-limited", "gateway/internal", "stream/overflow"];

export class CallError extends Error {
  constructor(
    readonly code: CallErrorCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }

  static from(error: unknown): CallError {
    return error instanceof CallError ? error : new CallError("gateway/internal", String(error));
  }

  /** The same request may succeed later. */
  get passing(): boolean {
    return PASSING.includes(this.code);
  }
}
