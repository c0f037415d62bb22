import type { IndexItem, Row } from "../../generated/protocol";
import { Store } from "../store";
import type { Remote } from "../transport/remote";

export interface ListState {
  /** Whether a list has ever arrived. It never goes back, so an empty `rows` is not mistaken for no sessions. */
  phase: "pending" | "ready";
  activity: "idle" | "loading" | "error";
  /** Pinned first and then newest first, as the host orders them. */
  rows: readonly Row[];
  hasMore: boolean;
}

/** The caller's sessions, either the archived ones or the others: pages of `session/list`, kept current by `session/index`. */
export class SessionList {
  readonly state = new Store<ListState>({ phase: "pending", activity: "loading", rows: [], hasMore: false });
  private readonly rows = new Map<string, Row>();
  /** Sessions that the stream spoke of since it opened. For their presence, a page is the older witness. */
  private readonly streamed = new Set<string>();
  private cursor: string | undefined;
  private pages = 1;
  private generation = 0;
  private stop: (() => void) | undefined;

  constructor(
    private readonly remote: Remote,
    private readonly onRow: (row: Row) => void,
    private readonly archived?: true,
  ) {}

  /** Opens the stream anew, and with it lists the sessions again. */
  watch(): void {
    this.stop?.();
    this.state.patch({ activity: "loading" });
    this.stop = this.remote.watch("session/index", {
      args: () => ({}),
      item: (item) => this.indexed(item),
      failed: () => this.state.patch({ activity: "error" }),
    });
  }

  unwatch(): void {
    this.stop?.();
  }

  row(sessionId: string): Row | undefined {
    return this.rows.get(sessionId);
  }

  async loadMore(): Promise<void> {
    if (this.cursor !== undefined && this.state.get().activity !== "loading") await this.load(this.cursor, 1);
  }

  private indexed(item: IndexItem): undefined {
    if (item.type === "ready") {
      this.streamed.clear();
      void this.load(undefined, this.pages);
      return;
    }
    if (item.type === "upsert") this.put(item.row);
    else this.rows.delete(item.sessionId);
    this.streamed.add(item.type === "upsert" ? item.row.sessionId : item.sessionId);
    this.state.patch({ rows: this.sorted() });
  }

  /** With no cursor, the pages replace the list, which drops whatever went while the stream was closed. */
  private async load(from: string | undefined, pages: number): Promise<void> {
    const generation = ++this.generation;
    const listed: Row[] = [];
    let cursor = from;
    this.state.patch({ activity: "loading" });
    try {
      for (let page = 0; page < pages && (page === 0 || cursor !== undefined); page++) {
        const { items, nextCursor } = await this.remote.call("session/list", { cursor, archived: this.archived });
        if (generation !== this.generation) return;
        listed.push(...items);
        cursor = nextCursor;
      }
    } catch {
      if (generation === this.generation) this.state.patch({ activity: "error" });
      return;
    }
    if (from === undefined) {
      const present = new Set(listed.map((row) => row.sessionId));
      for (const id of this.rows.keys()) if (!present.has(id) && !this.streamed.has(id)) this.rows.delete(id);
    } else {
      this.pages++;
    }
    for (const row of listed) if (this.rows.has(row.sessionId) || !this.streamed.has(row.sessionId)) this.put(row);
    this.cursor = cursor;
    this.state.set({ phase: "ready", activity: "idle", rows: this.sorted(), hasMore: cursor !== undefined });
  }

  private put(row: Row): void {
    if (row.version <= (this.rows.get(row.sessionId)?.version ?? -Infinity)) return;
    this.rows.set(row.sessionId, row);
    this.onRow(row);
  }

  private sorted(): Row[] {
    // A row of the other list is kept, so that its version still beats a late page.
    const rows = [...this.rows.values()].filter((row) => row.archived === (this.archived ?? false));
    return rows.sort((a, b) => Number(b.pinned) - Number(a.pinned) || b.updatedAt - a.updatedAt);
  }
}
