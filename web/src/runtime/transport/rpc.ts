import type { Calls, RemoteError } from "../../generated/protocol";
import { CallError } from "../call-error";
import { randomId } from "../random-id";
import { backoff } from "./backoff";
import type { Network } from "./network";

type Result = { ok: true; value: unknown } | { ok: false; error: RemoteError };

/** The type fails to compile if the contract moves a method's arguments to another key. */
type OddKeys = { [M in keyof Calls as Calls[M]["key"] extends "request" ? never : M]: Calls[M]["key"] };
const ODD_KEYS: Partial<Record<keyof Calls, string>> = { "session/list": "_request" } satisfies OddKeys;

const TRIES = 4;

export class Rpc {
  constructor(
    private readonly network: Network,
    private readonly onSignedOut: () => void,
  ) {}

  /** Every try has the same `rpcId`, so a call whose answer was lost takes effect once. */
  async call<M extends keyof Calls>(method: M, args: Calls[M]["args"], tries = TRIES): Promise<Calls[M]["output"]> {
    const payload = { args: { [ODD_KEYS[method] ?? "request"]: args } };
    const body = JSON.stringify({ type: "client-request", rpcId: randomId(), method, payload }, wellFormed);
    for (let failures = 0; ; failures++) {
      try {
        return (await this.post(method, body)) as Calls[M]["output"];
      } catch (error) {
        const { code } = CallError.from(error);
        if (code === "gateway/unauthenticated") this.onSignedOut();
        if ((code !== "network" && code !== "gateway/unavailable") || failures + 1 >= tries) throw error;
        await new Promise((resolve) => setTimeout(resolve, backoff(failures)));
      }
    }
  }

  private async post(method: string, body: string): Promise<unknown> {
    const { status, text } = await this.network.post(`api/${method}`, body).catch((error: unknown) => {
      throw new CallError("network", String(error));
    });
    const result = parse(text);
    if (result?.ok) return result.value;
    if (result) throw new CallError(result.error.code, result.error.message);
    // No envelope: a proxy answered in the gateway's place.
    const code = status === 401 ? "gateway/unauthenticated" : status >= 400 && status < 500 ? "gateway/input-invalid" : "network";
    throw new CallError(code, `HTTP ${status}`);
  }
}

function parse(text: string): Result | undefined {
  try {
    return (JSON.parse(text) as { result?: Result }).result;
  } catch {
    return undefined;
  }
}

/** Half of a surrogate pair is not Unicode, and the server would refuse the whole call for it. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
}
