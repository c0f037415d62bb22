import type { Me } from "../generated/protocol";
import { CallError } from "./call-error";
import type { Registry } from "./conversation/registry";
import { Drafts } from "./model/drafts";
import { Identity } from "./model/identity";
import { Importer } from "./model/importer";
import { Outbox } from "./model/outbox";
import { SessionManager } from "./model/session-manager";
import { Settings } from "./model/settings";
import { Team } from "./model/team";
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
  identity: Identity;
  sessions: SessionManager;
  drafts: Drafts;
  outbox: Outbox;
  importer: Importer;
  settings: Settings;
  team: Team;
  plugins: PluginSource;
  connection: Readable<ConnectionStatus>;
}

export type Access =
  | { phase: "loading" }
  /** `signIn` is the way to the identity provider, if there is one. */
  | { phase: "signed-out"; signIn: string | undefined }
  | { phase: "unreachable"; error: CallError }
  /** The page has served one account, and there is another now. Only a new page is sure to hold nothing of the first. */
  | { phase: "replaced"; keepSession: boolean }
  | { phase: "ready"; account: Account };

/** Under this key a tab tells the others who is signed in. */
export const SIGNED_IN_KEY = "signed-in";
const EXPIRY_KEY = "expiry";

const seatOf = (me: Me) => `${me.user.id}/${encodeURIComponent(me.tenant)}`;

/** The root of the client model. */
export class Client {
  readonly access = new Store<Access>({ phase: "loading" });
  private readonly rpc: Rpc;
  private readonly connection: Connection;
  /** Drafts and unsent prompts, by person and tenant. */
  private readonly unsent: Shelf;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private failures = 0;
  private served = false;
  /** How many searches for a linked session may be moving the sign-in to its tenant. */
  private seeking = 0;
  /** Questions about the cookie are numbered. The answer to one below `outdated` comes too late to be believed. */
  private questions = 0;
  private outdated = 0;

  constructor(
    private readonly network: Network,
    private readonly registry: Registry,
    private readonly shelf: Shelf,
  ) {
    this.unsent = shelf.within("people");
    this.rpc = new Rpc(network, (error) => this.signedOut(error));
    this.connection = new Connection(network, () => void this.identify());
    this.connection.status.subscribe(() => {
      if (this.connection.status.get() === "online") void this.resume();
    });
  }

  /** Connects now, without waiting for the next try. */
  connect(): void {
    if (this.access.get().phase === "ready") this.connection.connect();
    else void this.identify();
  }

  /** Asks whose the cookie is, and says whether an answer came. Another tab may have signed out, signed in or switched the tenant. */
  async identify(): Promise<boolean> {
    try {
      const [asked, question] = [Date.now(), this.questions++];
      const { expiresIn, ...me } = await this.rpc.call("user/me", {}, 1);
      if (question < this.outdated) return true;
      this.outdated = question;
      this.shelf.set(EXPIRY_KEY, String(asked + (expiresIn ?? Infinity)));
      this.identified(me);
      return true;
    } catch (cause) {
      const error = CallError.from(cause);
      const { phase } = this.access.get();
      // A socket that is offline shows that itself, and asks again when it is back.
      const offline = phase === "ready" && this.connection.status.get() !== "online";
      if (error.code === "gateway/unauthenticated" || phase === "replaced" || offline) return false;
      if (phase !== "ready") this.access.set({ phase: "unreachable", error });
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.resume(), backoff(this.failures++));
      return false;
    }
  }

  /** A new socket may be somebody else's, so what waits is sent only once that is ruled out. */
  private async resume(): Promise<void> {
    const access = (await this.identify()) ? this.access.get() : undefined;
    if (access?.phase === "ready") access.account.outbox.retry();
  }

  private identified(me: Me): void {
    this.failures = 0;
    const access = this.access.get();
    if (access.phase === "replaced") return;
    if (access.phase === "ready" && seatOf(access.account.me) === seatOf(me)) {
      if (JSON.stringify(me) !== JSON.stringify(access.account.me)) this.access.set({ phase: "ready", account: { ...access.account, me } });
    } else if (this.served) {
      this.connection.reset();
      // The address of a session in the tenant that was left would switch every tab back.
      this.access.set({ phase: "replaced", keepSession: access.phase !== "ready" || this.seeking > 0 });
    } else {
      this.signIn(me);
    }
  }

  private signIn(me: Me): void {
    clearTimeout(this.timer);
    this.served = true;
    const { rpc, connection, network } = this;
    const remote: Remote = { call: rpc.call.bind(rpc), upload: rpc.upload.bind(rpc), watch: connection.watch.bind(connection) };
    const plugins: PluginSource = { list: async () => (await rpc.call("plugins/list", {})).plugins, load: (url) => network.importModule(url) };
    // Two people may share a browser, and neither may see or send the other's text.
    this.unsent.clear((key) => !key.startsWith(`${me.user.id}/`));
    this.shelf.set(SIGNED_IN_KEY, seatOf(me));
    const shelf = this.unsent.within(seatOf(me));
    const sessions = new SessionManager(remote, this.registry);
    sessions.list.watch();
    const account: Account = {
      me,
      identity: new Identity(remote, { refresh: () => this.identify(), seeking: (change) => (this.seeking += change) }),
      sessions,
      drafts: new Drafts(shelf.within("draft")),
      outbox: new Outbox(remote, shelf.within("unsent")),
      importer: new Importer(remote),
      settings: new Settings(remote),
      team: new Team(remote),
      plugins,
      connection: connection.status,
    };
    this.access.set({ phase: "ready", account });
    this.connection.connect();
  }

  private signedOut({ details: { signIn } }: CallError): void {
    if (this.access.get().phase === "replaced") return;
    this.outdated = this.questions;
    this.connection.reset();
    // A sign-in that ends before its time was signed out or revoked. One that has run out keeps its text for the next.
    if (Date.now() < Number(this.shelf.get(EXPIRY_KEY) ?? Infinity)) {
      this.unsent.clear();
      this.shelf.set(EXPIRY_KEY, "");
    }
    this.shelf.set(SIGNED_IN_KEY, "");
    this.access.set({ phase: "signed-out", signIn: typeof signIn === "string" ? signIn : undefined });
  }
}
