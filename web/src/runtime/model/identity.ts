import type { CreateToken, CredentialInfo, NewToken } from "../../generated/protocol";
import { ensure } from "../collections";
import type { Remote } from "../transport/remote";

interface Owner {
  /** Asks who is signed in, and acts on the answer. */
  refresh: () => Promise<unknown>;
  /** Counts the searches for a session that are under way. */
  seeking: (change: 1 | -1) => void;
}

/** The person's sign-in, and their other credentials. */
export class Identity {
  private readonly sought = new Map<string, Promise<void>>();

  constructor(
    private readonly remote: Remote,
    private readonly owner: Owner,
  ) {}

  readonly credentials = async (): Promise<CredentialInfo[]> => (await this.remote.call("credentials/list", {})).items;

  /** For after a call that may have changed the person's own standing. */
  async refresh(): Promise<void> {
    await this.owner.refresh();
  }

  async switchTenant(tenant: string): Promise<void> {
    await this.remote.call("user/switchTenant", { tenant });
    await this.refresh();
  }

  /** Moves to the tenant that holds this session, if one of the person's does. Each session is sought once. */
  seek(sessionId: string): Promise<void> {
    return ensure(this.sought, sessionId, async () => {
      this.owner.seeking(1);
      await this.remote.call("user/switchTenant", { sessionId }).then(this.owner.refresh, () => undefined);
      this.owner.seeking(-1);
    });
  }

  async signOut(): Promise<void> {
    await this.remote.call("user/signOut", {});
    await this.refresh();
  }

  createToken(token: CreateToken): Promise<NewToken> {
    return this.remote.call("credentials/createToken", token);
  }

  /** Relative to the page. */
  async createLink(): Promise<string> {
    return (await this.remote.call("credentials/createLink", {})).link;
  }

  async revoke(id: string): Promise<void> {
    await this.remote.call("credentials/revoke", { id });
    await this.refresh();
  }
}
