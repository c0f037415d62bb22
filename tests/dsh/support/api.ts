import { randomUUID } from "node:crypto";
import { expect, vi } from "vitest";

/** An event of a log, with the fields that the tests read. */
export interface Logged {
  type: string;
  seq: number;
  data: {
    id?: string;
    childId?: string;
    reason?: { kind: string };
    message?: { isError?: boolean; content: { text?: string }[] };
  };
}

/** The calls that dsh and Remuda have in common. */
export class Api {
  constructor(
    readonly url: string,
    readonly headers: Record<string, string>,
  ) {}

  async fetch(route: string, body?: string): Promise<Response> {
    const type = route.includes("uploadFileBinary") ? "application/octet-stream" : "application/json";
    const response = await fetch(`${this.url}/api/${route}`, { method: body ? "POST" : "GET", body, headers: { ...this.headers, "content-type": type } });
    if (!response.ok) throw new Error(`${route}: ${response.status} ${await response.text()}`);
    return response;
  }

  async send<Value>(method: string, args: object): Promise<Value> {
    const response = await this.fetch(method, JSON.stringify({ type: "client-request", rpcId: randomUUID(), method, payload: { args } }));
    const { result } = (await response.json()) as { result: { value: Value } };
    expect(result, `${method}: ${JSON.stringify(result).slice(0, 1000)}`).toMatchObject({ ok: true });
    return result.value;
  }

  call<Value>(method: string, request: object): Promise<Value> {
    return this.send(method, { request });
  }

  async create(request: object): Promise<string> {
    return (await this.call<{ sessionId: string }>("session/create", request)).sessionId;
  }

  async list(): Promise<{ sessionId: string; origin?: string }[]> {
    return (await this.send<{ items: { sessionId: string }[] }>("session/list", { _request: {} })).items;
  }

  async prompt(sessionId: string, text: string, ...parts: object[]): Promise<void> {
    await this.call("session/prompt", { sessionId, requestId: randomUUID(), mode: "queue", content: [{ type: "text", text }, ...parts] });
  }

  /** Uploads a file, and gives the part of a prompt that attaches it. */
  async attach(sessionId: string, name: string, text: string): Promise<object> {
    const answer = await (await this.fetch(`session/uploadFileBinary?sessionId=${sessionId}&name=${name}`, text)).text();
    return { type: "file", receiptId: /"receiptId":"([^"]+)"/.exec(answer)?.[1] };
  }
}

export const ofType = (events: Logged[], type: string) => events.filter((event) => event.type === type).map(({ data }) => data);

export const endings = (events: Logged[]) => ofType(events, "turn/end").map(({ reason }) => reason?.kind);

/** The text of the newest event of this type. */
export const lastText = (events: Logged[], type: string) => ofType(events, type).at(-1)?.message?.content.map(({ text }) => text).join("");

/** Waits until the log has so many events of this type, and gives all of it. */
export async function until(read: () => Promise<Logged[]>, type: string, count: number): Promise<Logged[]> {
  await vi.waitFor(async () => expect(ofType(await read(), type).length, `events of type ${type}`).toBeGreaterThanOrEqual(count), { timeout: 60_000, interval: 100 });
  return read();
}
