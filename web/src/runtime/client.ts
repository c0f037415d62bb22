import type { Me } from "../generated/protocol";
import { CallError } from "./call-error";
import type { Registry } from "./conversation/registry";
import { Drafts } from "./model/drafts";
import { Outbox } from "./model/outbox";
import { SessionManager } from "./model/session-manager";
import { Settings } from "./model/settings";
import type { PluginSource } from "./plugins";
import type { Shelf } from "./shelf";
import { type Readable, Store } from "./store";
import { backoff } from "./transport/backoff";
import { Connection, type ConnectionStatus } from "./transport/connection";
import type { Network } from "./transport/network";
import type { Remote } from "./transport/remote";
import { Rpc } from "./transport/rpc";

/** Everything that belongs to the person who is signed in. */
export interface Account {
  me: Me;
  sessions: SessionManager;
  drafts: Drafts;
  outbox: Outbox;
  settings: Settings;
  plugins: PluginSource;
  connection: Readable<ConnectionStatus>;
}

export type Access =
  | { phase: "loading" | "signed-out" }
  | { phase: "unreachable"; error: CallError }
  | { phase: "ready"; account: Account };

/** The root of the client model. */
export class Client {
  readonly access = new Store<Access>({ phase: "loading" });
  private readonly rpc: Rpc;
  private readonly connection: Connection;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private failures = 0;

  constructor(
    private readonly network: Network,
    private readonly registry: Registry,
    private readonly shelf: Shelf,
  ) {
    this.rpc = new Rpc(network, () => this.signOut());
    // The answer does not matter: a 401 signs the page out, and any other failure is already shown as offline.
    this.connection = new Connection(network, () => void this.rpc.call("user/me", {}, 1).catch(() => undefined));
    this.connection.status.subscribe(() => {
      const access = this.access.get();
      if (access.phase === "ready" && this.connection.status.get() === "online") access.account.outbox.retry();
    });
  }

  /** Connects now, without waiting for the next try. */
  connect(): void {
    if (this.access.get().phase === "ready") this.connection.connect();
    else void this.identify();
  }

  private async identify(): Promise<void> {
    try {
      const me = await this.rpc.call("user/me", {}, 1);
      if (this.access.get().phase !== "ready") this.signIn(me);
    } catch (cause) {
      const error = CallError.from(cause);
      if (error.code === "gateway/unauthenticated" || this.access.get().phase === "ready") return;
      this.access.set({ phase: "unreachable", error });
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.identify(), backoff(this.failures++));
    }
  }

  private signIn(me: Me): void {
    clearTimeout(this.timer);
    const { rpc, connection, network } = this;
    const remote: Remote = { call: rpc.call.bind(rpc), upload: rpc.upload.bind(rpc), watch: connection.watch.bind(connection) };
    const plugins: PluginSource = { list: async () => (await rpc.call("plugins/list", {})).plugins, load: (url) => network.importModule(url) };
    // Two people may share a browser, and neither may see or send the other's text.
    const shelf = this.shelf.within(`${me.tenant}/${me.user.id}`);
    const sessions = new SessionManager(remote, this.registry);
    const [drafts, outbox] = [new Drafts(shelf.within("draft")), new Outbox(remote, shelf.within("unsent"))];
    sessions.list.watch();
    this.access.set({ phase: "ready", account: { me, sessions, drafts, outbox, settings: new Settings(remote), plugins, connection: connection.status } });
    this.connection.connect();
  }

  private signOut(): void {
    this.connection.reset();
    this.access.set({ phase: "signed-out" });
  }
}
