import type { Address, FollowItem, JobRow, PendingApproval, PendingQuestion, PresentUser, QueueAction, QueueEntry, SessionRole, StateItem } from "../../generated/protocol";
import type { CallError } from "../call-error";
import { Assembler, type DefinitionError } from "../conversation/assembler";
import type { Registry } from "../conversation/registry";
import type { Scheduler } from "../notifier";
import { Store } from "../store";
import type { Remote } from "../transport/remote";
import { Agent } from "./agent";
import { EventWindow } from "./event-window";
import { Follower, pageSize } from "./follower";
import { ProjectionStore } from "./projection-store";
import { Workspace } from "./workspace";

const PAGE_MESSAGES = 50;
const JUMP_MESSAGES = 200;

/** `lost`: it was open here, and then it was deleted or its share was revoked. */
export type SessionStatus = { phase: "loading" | "ready" | "not-found" | "lost" } | { phase: "failed"; error: CallError };

export interface Queue {
  seq: number;
  paused: boolean;
  items: readonly QueueEntry[];
}

export interface Pending {
  seq: number;
  approvals: readonly PendingApproval[];
  questions: readonly PendingQuestion[];
}

/** One session as a tab sees it. An action is a call; nothing here changes until its event comes back. */
export class Session {
  readonly status = new Store<SessionStatus>({ phase: "loading" });
  readonly paging = new Store<"idle" | "loading" | "error">("idle");
  readonly queue = new Store<Queue>({ seq: -Infinity, paused: false, items: [] });
  readonly pending = new Store<Pending>({ seq: -Infinity, approvals: [], questions: [] });
  readonly jobs = new Store<{ seq: number; jobs: readonly JobRow[] }>({ seq: -Infinity, jobs: [] });
  readonly presence = new Store<readonly PresentUser[]>([]);
  /** The person's own, once it is known. */
  readonly role = new Store<SessionRole | undefined>(undefined);
  /** The last error of a definition. The rest of the transcript is unharmed. */
  readonly fault = new Store<DefinitionError | undefined>(undefined);
  readonly projections = new ProjectionStore();
  readonly conversation: Assembler;
  readonly window: EventWindow;
  readonly agent: Agent;
  readonly workspace: Workspace;
  private readonly follower: Follower;
  private readonly address: Address;
  private holders = 0;
  private page: Promise<void> | undefined;
  private stops: (() => void)[] = [];

  constructor(
    readonly id: string,
    private readonly remote: Remote,
    registry: Registry,
    scheduler?: Scheduler,
  ) {
    this.address = { kind: "session", sessionId: id };
    this.conversation = new Assembler(registry, { scheduler, onError: (error) => this.fault.set(error) });
    this.window = new EventWindow(this.conversation);
    this.agent = new Agent(id, remote);
    this.workspace = new Workspace(id, remote);
    this.follower = new Follower(this.window);
  }

  get held(): boolean {
    return this.holders > 0;
  }

  /** The streams are open while anybody holds the session. What was loaded stays, and the next holder resumes it. */
  hold(): () => void {
    if (this.holders++ === 0) this.watch();
    return () => {
      if (--this.holders === 0) this.unwatch();
    };
  }

  reload(): void {
    this.unwatch();
    this.status.set({ phase: "loading" });
    if (this.held) this.watch();
  }

  /** Joins the page that is on its way, if one is. */
  async loadOlder(messages = PAGE_MESSAGES): Promise<void> {
    if (!this.window.hasMore.get()) return;
    if (this.paging.get() !== "loading") this.page = this.fetchPage(messages);
    await this.page;
  }

  /** Pages back until the window holds `seq`, a page fails, or nobody looks any more. */
  async loadBackTo(seq: number): Promise<void> {
    while (this.held && this.window.hasMore.get() && (this.window.oldestSeq ?? 0) > seq) {
      await this.loadOlder(JUMP_MESSAGES);
      if (this.paging.get() === "error") return;
    }
  }

  private async fetchPage(messages: number): Promise<void> {
    const { oldestSeq: beforeSeq, newestSeq: throughSeq } = this.window;
    this.paging.set("loading");
    try {
      const page = await this.remote.call("session/page", { address: this.address, beforeSeq, throughSeq, ...pageSize(messages) });
      this.window.prepend(page);
      this.paging.set("idle");
    } catch {
      this.paging.set("error");
    }
  }

  async cancel(): Promise<void> {
    await this.remote.call("session/cancel", { sessionId: this.id });
  }

  async resume(): Promise<void> {
    await this.remote.call("session/resume", { sessionId: this.id });
  }

  async rename(title: string): Promise<void> {
    await this.remote.call("session/rename", { sessionId: this.id, title });
  }

  /** Gives the new session's id. */
  async fork(atSeq?: number): Promise<string> {
    return (await this.remote.call("session/fork", { sessionId: this.id, atSeq })).sessionId;
  }

  async emit(type: string, data: Record<string, unknown>): Promise<void> {
    await this.remote.call("session/emit", { sessionId: this.id, type, data });
  }

  async updateQueue(itemId: string, action: QueueAction): Promise<void> {
    await this.remote.call("session/updateQueue", { sessionId: this.id, itemId, action });
  }

  /** The queue's frames cut long text, so an edit has to start from this. */
  async queueItem(itemId: string): Promise<QueueEntry> {
    return (await this.remote.call("session/queueItem", { sessionId: this.id, itemId })).item;
  }

  private watch(): void {
    const failed = (error: CallError) => this.failed(error);
    const follow = () => ({ address: this.address, assistantStream: true, afterSeq: this.window.newestSeq, ...pageSize(PAGE_MESSAGES) });
    this.stops = [
      this.remote.watch("session/follow", { args: follow, item: (item) => this.followed(item), failed }),
      this.remote.watch("session/state", { args: () => ({ sessionId: this.id }), item: (item) => this.stated(item), failed }),
    ];
  }

  private unwatch(): void {
    for (const stop of this.stops.splice(0)) stop();
  }

  private followed(item: FollowItem): "gap" | undefined {
    if (item.type === "snapshot") {
      this.projections.seed(item.projections);
      this.status.set({ phase: "ready" });
    }
    return this.follower.item(item);
  }

  private stated(item: StateItem): undefined {
    if (item.type === "session/projection") this.projections.apply(item.key, item.value, item.seq);
    else if (item.type === "session/presence") this.presence.set(item.users);
    else if (item.type === "session/queue" && item.seq > this.queue.get().seq) this.queue.set(item);
    else if (item.type === "session/pending" && item.seq > this.pending.get().seq) this.pending.set(item);
    else if (item.type === "session/jobs" && item.seq > this.jobs.get().seq) this.jobs.set(item);
  }

  private failed(error: CallError): void {
    // The connection opens the stream again by itself, and until then what is loaded is still worth reading.
    if (error.passing) return;
    this.unwatch();
    const missing = this.status.get().phase === "ready" || this.status.get().phase === "lost" ? "lost" : "not-found";
    this.status.set(error.code === "session/not-found" ? { phase: missing } : { phase: "failed", error });
  }
}
