import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { type Act, script, use } from "../../browser/support/script";
import { until } from "./programs";
import type { Answer, Site } from "./site";
import { Socket } from "./socket";

export interface Event {
  seq: number;
  type: string;
  data: { reason?: { kind: string }; error?: unknown; message?: { content: { text?: string }[] } };
}

type Item =
  | { type: "snapshot"; records: { event: Event }[] }
  | { type: "event"; event: Event }
  | { type: "assistant-stream"; frame: { chunk?: { type: string; text: string } } };

export const textOf = ({ data }: Event) => data.message?.content.map(({ text }) => text ?? "").join("");

/** A caller of the public protocol. It retries nothing, so a failed call fails the test. */
export class Person {
  constructor(
    readonly site: Site,
    readonly headers: Record<string, string>,
  ) {}

  static withToken(site: Site, token: string): Person {
    return new Person(site, { authorization: `Bearer ${token.trim()}` });
  }

  /** Opens a sign-in link, as a browser would. */
  static async withLink(site: Site, link: string): Promise<Person> {
    const { status, headers } = await site.send("GET", link);
    expect(status).toBe(303);
    return new Person(site, { cookie: headers["set-cookie"]?.[0]?.split(";")[0] ?? "", origin: new URL(site.url).origin });
  }

  async call<T>(method: string, request: object): Promise<T> {
    const envelope = JSON.stringify({ type: "client-request", rpcId: randomUUID(), method, payload: { args: { request } } });
    const body = (await this.send("POST", `api/${method}`, envelope)).body.toString();
    const { result } = JSON.parse(body) as { result: { ok: boolean; value: T } };
    expect(result.ok, body).toBe(true);
    return result.value;
  }

  async send(method: string, relative: string, body?: string | Buffer): Promise<Answer> {
    const answer = await this.site.send(method, relative, this.headers, body);
    if (answer.status !== 200) throw new Error(`${method} ${relative} got ${answer.status}: ${answer.body.toString()}`);
    return answer;
  }

  async create(): Promise<Session> {
    return this.open((await this.call<{ sessionId: string }>("session/create", {})).sessionId);
  }

  async open(id: string): Promise<Session> {
    const session = new Session(this, id);
    await session.follow();
    return session;
  }
}

/** A session with one tab open on it. */
export class Session {
  readonly events: Event[] = [];
  /** All the text that arrived as it was said, and not from the log. */
  live = "";
  private socket?: Socket;
  private ending?: string;

  constructor(
    private readonly person: Person,
    readonly id: string,
  ) {}

  async follow(): Promise<void> {
    this.socket = await Socket.open(this.person.site, this.person.headers, (text) => this.receive(text));
    const request = { address: { kind: "session", sessionId: this.id }, assistantStream: true, maxMessages: 500 };
    this.socket.send(JSON.stringify({ type: "open", streamId: "log", endpoint: "session/follow", payload: { args: { request } } }));
    await this.until("a snapshot", () => this.events.length > 0);
  }

  all(type: string): Event[] {
    return this.events.filter((event) => event.type === type);
  }

  async until(what: string, done: () => boolean): Promise<void> {
    await until(what, () => {
      if (this.ending !== undefined || this.socket?.closed) throw new Error(`the stream ended: ${this.ending ?? "its socket closed"}`);
      return done();
    });
  }

  /** Resolves when the turn has completed. */
  async play(...steps: Act[][]): Promise<void> {
    const before = this.all("turn/end").length;
    const content = [{ type: "text", text: script(...steps) }];
    await this.person.call("session/prompt", { sessionId: this.id, requestId: randomUUID(), mode: "queue", content });
    await this.until("the turn's end", () => this.all("turn/end").length > before);
    expect(this.all("turn/end")[before]?.data.reason).toEqual({ kind: "completed" });
  }

  /** Runs a command in a turn of its own, and returns its output. */
  async bash(command: string): Promise<string | undefined> {
    await this.play([use("bash", { command })]);
    return this.all("tool/result").map(textOf).at(-1)?.trim();
  }

  file(path: string): string {
    return `api/workspace.file?sessionId=${this.id}&path=${path}`;
  }

  close(): void {
    this.socket?.close();
  }

  private receive(text: string): void {
    const { type, value } = JSON.parse(text) as { type: string; value: Item };
    if (type !== "item") this.ending = text;
    else if (value.type === "snapshot") this.events.push(...value.records.map(({ event }) => event));
    else if (value.type === "event") this.events.push(value.event);
    else if (value.frame.chunk?.type === "text-delta") this.live += value.frame.chunk.text;
  }
}
