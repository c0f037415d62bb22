import type { Calls, RemoteError } from "../../generated/protocol";
import { CallError } from "../call-error";
import { randomId } from "../random-id";
import { backoff } from "./backoff";
import type { Network, Response } from "./network";

type Result = { ok: true; value: unknown } | { ok: false; error: RemoteError };

/** The type fails to compile if the contract moves a method's arguments to another key. */
type OddKeys = { [M in keyof Calls as Calls[M]["key"] extends "request" ? never : M]: Calls[M]["key"] };
const ODD_KEYS: Partial<Record<keyof Calls, string>> = { "session/list": "_request", "commands/list": "", "commands/execute": "" } satisfies OddKeys;

const TRIES = 4;

export class Rpc {
  constructor(
    private readonly network: Pick<Network, "post" | "upload">,
    private readonly onSignedOut: (error: CallError) => void,
  ) {}

  /** Every try has the same `rpcId`, so a call whose answer was lost takes effect once. */
  async call<M extends keyof Calls>(method: M, args: Calls[M]["args"], tries = TRIES): Promise<Calls[M]["output"]> {
    const key = ODD_KEYS[method] ?? "request";
    const payload = { args: key === "" ? args : { [key]: args } };
    const body = JSON.stringify({ type: "client-request", rpcId: randomId(), method, payload }, wellFormed);
    for (let failures = 0; ; failures++) {
      try {
        return (await this.post(method, body)) as Calls[M]["output"];
      } catch (error) {
        const { code } = CallError.from(error);
        if (code === "gateway/unauthenticated") this.onSignedOut(CallError.from(error));
        if ((code !== "network" && code !== "gateway/unavailable") || failures + 1 >= tries) throw error;
        await new Promise((resolve) => setTimeout(resolve, backoff(failures)));
      }
    }
  }

  /** Sends a file to one of the plain routes, which answer without an envelope. */
  async upload(method: "POST" | "PUT", path: string, body: Blob, progress?: (fraction: number) => void): Promise<unknown> {
    const { status, text } = await answered(this.network.upload(method, path, body, progress));
    if (status < 300) return parse(text);
    const error = refusal(status, parse(text)?.error);
    if (status === 401) this.onSignedOut(error);
    throw error;
  }

  private async post(method: string, body: string): Promise<unknown> {
    const { status, text } = await answered(this.network.post(`api/${method}`, body));
    const { result, error } = parse(text) ?? {};
    if (result?.ok) return result.value;
    throw refusal(status, result?.error ?? error);
  }
}

function answered(response: Promise<Response>): Promise<Response> {
  return response.catch((error: unknown) => {
    throw new CallError("network", String(error));
  });
}

function refusal(status: number, error: RemoteError | undefined): CallError {
  if (error?.code) return new CallError(error.code, error.message, error.details);
  // No error of ours: a proxy answered in the gateway's place.
  const code = status === 401 ? "gateway/unauthenticated" : status >= 400 && status < 500 ? "gateway/input-invalid" : "network";
  return new CallError(code, `HTTP ${status}`);
}

function parse(text: string): { result?: Result; error?: RemoteError } | undefined {
  try {
    return JSON.parse(text) as ReturnType<typeof parse>;
  } catch {
    return undefined;
  }
}

/** Half of a surrogate pair is not Unicode, and the server would refuse the whole call for it. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
}
