import type { Create, Part, PromptMode } from "../../generated/protocol";
import { CallError } from "../call-error";
import { randomId } from "../random-id";
import type { Shelf } from "../shelf";
import { Listeners, Store } from "../store";
import type { Remote } from "../transport/remote";
import type { Recipient } from "./drafts";
import { type Enclosure, partsOf } from "./enclosure";

/** How a session that a prompt begins is set up. */
export type Setup = Pick<Create, "workspace" | "model" | "permission">;

interface Stored {
  requestId: string;
  to: Recipient;
  mode: PromptMode;
  text: string;
  enclosures?: readonly Enclosure[];
  setup?: Setup;
  /** Orders the prompts after a reload. */
  time: number;
}

export interface Unsent extends Stored {
  error?: CallError;
}

/** Prompts that the server has not acknowledged. Each keeps its `requestId` across tries and reloads, so it runs once. */
export class Outbox {
  readonly prompts: Store<readonly Unsent[]>;
  private readonly sending = new Set<Recipient>();
  private readonly createdListeners = new Set<(sessionId: string) => void>();
  private readonly sendListeners = new Listeners();
  readonly onSend = this.sendListeners.add;

  constructor(
    private readonly remote: Remote,
    private readonly shelf: Shelf,
  ) {
    const kept = shelf.keys().flatMap((key) => parse(shelf.get(key)));
    this.prompts = new Store<readonly Unsent[]>(kept.sort((a, b) => a.time - b.time));
  }

  /** Hears of each session that a prompt from the start page began. */
  onCreated(listener: (sessionId: string) => void): () => void {
    this.createdListeners.add(listener);
    return () => void this.createdListeners.delete(listener);
  }

  send(to: Recipient, text: string, mode: PromptMode, more: Pick<Stored, "enclosures" | "setup"> = {}): void {
    const time = Math.max(Date.now(), (this.prompts.get().at(-1)?.time ?? 0) + 1);
    const prompt = { requestId: randomId(), to, mode, text, time, ...more };
    this.keep(prompt);
    this.prompts.set([...this.prompts.get(), prompt]);
    this.retry((other) => other.to === to && other.error?.passing === true);
    this.sendListeners.call();
  }

  /** Sends again the chosen prompts, by default all whose failure may have passed. */
  retry(chosen: (prompt: Unsent) => boolean = (prompt) => prompt.error?.passing === true): void {
    this.change(chosen, { error: undefined });
    for (const { to } of this.prompts.get()) void this.drain(to);
  }

  discard(requestId: string): void {
    this.shelf.set(requestId, "");
    this.prompts.set(this.prompts.get().filter((prompt) => prompt.requestId !== requestId));
  }

  /** One call at a time for each session, so that prompts arrive in the order they were typed. */
  private async drain(to: Recipient): Promise<void> {
    if (this.sending.has(to)) return;
    this.sending.add(to);
    for (let prompt; (prompt = this.prompts.get().find((other) => other.to === to && !other.error)); ) {
      const { requestId } = prompt;
      try {
        await (to === null ? this.create(prompt) : this.deliver(to, prompt));
      } catch (cause) {
        const error = CallError.from(cause);
        // Later prompts must not overtake one that may yet go through.
        this.change((other) => other.requestId === requestId || (error.passing && other.to === to && !other.error), { error });
      }
    }
    this.sending.delete(to);
  }

  private async create({ requestId, setup }: Unsent): Promise<void> {
    const { sessionId } = await this.remote.call("session/create", { ...setup, sessionId: requestId });
    this.change((prompt) => prompt.to === null && !prompt.error, { to: sessionId });
    for (const prompt of this.prompts.get()) if (prompt.to === sessionId) this.keep(prompt);
    for (const listener of this.createdListeners) listener(sessionId);
    void this.drain(sessionId);
  }

  private async deliver(sessionId: string, prompt: Unsent): Promise<void> {
    const { requestId, mode, text, enclosures = [] } = prompt;
    const content: Part[] = text.trim() === "" ? [] : [{ type: "text", text }];
    if (enclosures.length > 0) {
      content.push(...(await partsOf(enclosures, sessionId, this.remote)));
      // The receipts let a try after a reload do without the files.
      this.keep(prompt);
    }
    const clientTimeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    await this.remote.call("session/prompt", { requestId, sessionId, mode, content, clientTimeZone });
    this.discard(requestId);
  }

  private change(chosen: (prompt: Unsent) => boolean, change: Partial<Unsent>): void {
    this.prompts.set(this.prompts.get().map((prompt) => (chosen(prompt) ? { ...prompt, ...change } : prompt)));
  }

  private keep(prompt: Unsent): void {
    this.shelf.set(prompt.requestId, JSON.stringify({ ...prompt, error: undefined }, (_, value: unknown) => (value instanceof Blob ? undefined : value)));
  }
}

function parse(json: string | undefined): Stored[] {
  try {
    const stored = JSON.parse(json ?? "") as Partial<Stored>;
    return typeof stored.requestId === "string" && typeof stored.text === "string" ? [stored as Stored] : [];
  } catch {
    return [];
  }
}
