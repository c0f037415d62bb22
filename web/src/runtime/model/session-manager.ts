import type { Registry } from "../conversation/registry";
import type { Scheduler } from "../notifier";
import type { Remote } from "../transport/remote";
import { Session } from "./session";
import { SessionList } from "./session-list";

export const RESIDENT_SESSIONS = 8;

/** Builds a session on first use, and keeps the recent ones so that going back to them is instant. */
export class SessionManager {
  readonly list: SessionList;
  /** The least recently used comes first. */
  private readonly resident = new Map<string, Session>();

  constructor(
    private readonly remote: Remote,
    private readonly registry: Registry,
    private readonly scheduler?: Scheduler,
  ) {
    this.list = new SessionList(remote, (row) => this.resident.get(row.sessionId)?.projections.applyCached(row.projections.values));
    registry.subscribe(() => {
      for (const session of this.resident.values()) session.window.rebuild();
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

  private build(id: string): Session {
    const session = new Session(id, this.remote, this.registry, this.scheduler);
    session.projections.applyCached(this.list.row(id)?.projections.values ?? {});
    return session;
  }
}
