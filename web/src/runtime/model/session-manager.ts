import type { Found, Row, SessionRole, Shares, Subject } from "../../generated/protocol";
import type { Registry } from "../conversation/registry";
import type { Scheduler } from "../notifier";
import type { Remote } from "../transport/remote";
import { Session } from "./session";
import { SessionList } from "./session-list";

export const RESIDENT_SESSIONS = 8;

/** Builds a session on first use, and keeps the recent ones so that going back to them is instant. */
export class SessionManager {
  readonly list: SessionList;
  /** Watched only while it is shown. */
  readonly archive: SessionList;
  /** The least recently used comes first. */
  private readonly resident = new Map<string, Session>();

  constructor(
    private readonly remote: Remote,
    private readonly registry: Registry,
    private readonly scheduler?: Scheduler,
  ) {
    this.list = new SessionList(remote, (row) => this.listed(row));
    this.archive = new SessionList(remote, () => undefined, true);
    registry.subscribe(() => {
      for (const session of this.resident.values()) {
        session.fault.set(undefined);
        session.window.rebuild();
      }
    });
  }

  get(id: string): Session {
    const session = this.resident.get(id) ?? this.build(id);
    this.resident.delete(id);
    for (const [otherId, other] of this.resident) {
      if (this.resident.size < RESIDENT_SESSIONS) break;
      if (!other.held) this.resident.delete(otherId);
    }
    this.resident.set(id, session);
    return session;
  }

  search(query: string): Promise<Found> {
    return this.remote.call("session/search", { query });
  }

  async setPinned(sessionId: string, pinned: boolean): Promise<void> {
    await this.remote.call("session/pin", { sessionId, pinned });
  }

  async setArchived(sessionId: string, archived: boolean): Promise<void> {
    await this.remote.call("session/archive", { sessionId, archived });
  }

  async delete(sessionId: string): Promise<void> {
    await this.remote.call("session/delete", { sessionId });
    this.resident.delete(sessionId);
  }

  shares(sessionId: string): Promise<Shares> {
    return this.remote.call("session/shares", { sessionId });
  }

  /** A role of `null` revokes. */
  async share(sessionId: string, subject: Subject, role: SessionRole | null): Promise<void> {
    await this.remote.call("session/share", { sessionId, subject, role });
  }

  /** A row brings the role, and each change of it. Only for a session that no loaded page lists is there a need to ask. */
  async learnRole(session: Session): Promise<void> {
    if (this.list.row(session.id)) return;
    const shares = await this.shares(session.id).catch(() => undefined);
    if (shares && !this.list.row(session.id)) session.role.set(shares.role);
  }

  private listed(row: Row): void {
    const session = this.resident.get(row.sessionId);
    if (!session) return;
    session.projections.applyCached(row.projections.values);
    session.role.set(row.role);
    // It has been shared since.
    if (["not-found", "lost"].includes(session.status.get().phase)) session.reload();
  }

  private build(id: string): Session {
    const session = new Session(id, this.remote, this.registry, this.scheduler);
    session.projections.applyCached(this.list.row(id)?.projections.values ?? {});
    session.role.set(this.list.row(id)?.role);
    return session;
  }
}
