import { ensure } from "./collections";
import { Notifier, type Scheduler } from "./notifier";
import { Listeners, type Readable } from "./store";

export type Resource<Value = unknown> = { status: "loading" } | { status: "ready"; value: Value } | { status: "failed"; reason: string };

export interface ResourceRequest<Owner> {
  /** What follows `remuda-resource://type/`. */
  path: string;
  session: Owner;
  /** Aborted when the last reader has left. */
  signal: AbortSignal;
  /** May be called again and again. Readers repaint once a frame. */
  set: (value: unknown) => void;
  fail: (reason: string) => void;
}

export type Provider<Owner> = (request: ResourceRequest<Owner>) => void | Promise<void>;

export const LOADING: Resource<never> = { status: "loading" };

interface Entry {
  state: Resource;
  readers: number;
  listeners: Listeners;
  abort: AbortController;
}

/** Values that a renderer names by address, and that are no part of the log. Readers of one address share one request. */
export class Resources<Owner extends { id: string }> {
  private readonly providers = new Map<string, Provider<Owner>>();
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly scheduler?: Scheduler) {}

  /** Returns the function that removes the provider again. */
  register(type: string, provider: Provider<Owner>): () => void {
    if (this.providers.has(type)) throw new Error(`the resource type "${type}" already has a provider`);
    this.providers.set(type, provider);
    return () => void this.providers.delete(type);
  }

  /** The provider is asked when the first reader subscribes. */
  at(session: Owner, address: string): Readable<Resource> {
    const key = `${session.id} ${address}`;
    return {
      get: () => this.entries.get(key)?.state ?? LOADING,
      subscribe: (listener) => {
        const entry = ensure(this.entries, key, () => ({ state: LOADING, readers: 0, listeners: new Listeners(), abort: new AbortController() }));
        const leave = entry.listeners.add(listener);
        if (entry.readers++ === 0) void this.open(entry, session, address);
        return () => {
          leave();
          if (--entry.readers > 0) return;
          this.entries.delete(key);
          entry.abort.abort();
        };
      },
    };
  }

  private async open(entry: Entry, session: Owner, address: string): Promise<void> {
    const notifier = new Notifier(entry.listeners.call, this.scheduler);
    const become = (state: Resource) => {
      entry.state = state;
      notifier.request("animation-frame");
    };
    const fail = (reason: string) => become({ status: "failed", reason });
    const [, type = "", path = ""] = /^remuda-resource:\/\/([^/]+)\/(.*)$/s.exec(address) ?? [];
    try {
      const provider = this.providers.get(type);
      if (!provider) throw new Error(`nothing provides ${address}`);
      await provider({ path, session, signal: entry.abort.signal, set: (value) => become({ status: "ready", value }), fail });
    } catch (error) {
      fail(error instanceof Error ? error.message : String(error));
    }
  }
}
