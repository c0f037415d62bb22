import type { Found } from "../../generated/protocol";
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
    this.list = new SessionList(remote, (row) => this.resident.get(row.sessionId)?.projections.applyCached(row.projections.values));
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

  private build(id: string): Session {
    const session = new Session(id, this.remote, this.registry, this.scheduler);
    session.projections.applyCached(this.list.row(id)?.projections.values ?? {});
    return session;
  }
}
