import type { ClientFrame, ServerFrame, Streams } from "../../generated/protocol";
import { CallError } from "../call-error";
import { Store } from "../store";
import { backoff } from "./backoff";
import { Liveness } from "./liveness";
import type { Network, Socket } from "./network";

export type ConnectionStatus = "connecting" | "online" | "offline";

export interface Watcher<Endpoint extends keyof Streams> {
  /** Asked at every opening, so that a stream can go on where it stopped. */
  args(): Streams[Endpoint]["args"];
  /** Returns `"gap"` if the item does not follow the one before, which opens the stream again. */
  item(item: Streams[Endpoint]["output"]): "gap" | undefined;
  /** After a passing error the stream is opened again; any other ends it. */
  failed(error: CallError): void;
}

interface Watch {
  endpoint: keyof Streams;
  watcher: Watcher<keyof Streams>;
  failures: number;
  streamId?: string;
  timer?: ReturnType<typeof setTimeout>;
}

const CONNECT_TIMEOUT_MS = 15_000;
/** A socket that lived this long was healthy, so the next wait starts short again. */
const STEADY_MS = 5_000;
const PROBE_ID = "probe";

/** One socket that carries every stream, and outlives its own failures. */
export class Connection {
  readonly status = new Store<ConnectionStatus>("connecting");
  /** Rises with each socket, so that whatever an old one still says is dropped. */
  private generation = 0;
  private socket: Socket | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private failures = 0;
  private opened = 0;
  private readonly watches = new Set<Watch>();
  private readonly streams = new Map<string, Watch>();
  private readonly liveness = new Liveness(
    () => this.probe(),
    () => this.lost(),
  );

  constructor(
    private readonly network: Pick<Network, "connect">,
    /** A browser hides why an upgrade failed, so the owner has to find out by a call. */
    private readonly onRefused: () => void,
  ) {}

  /** Connects now, in place of any socket or wait. */
  connect(): void {
    this.stop();
    const generation = this.generation;
    const current = <A extends unknown[]>(run: (...args: A) => void) => (...args: A) => {
      if (generation === this.generation) run(...args);
    };
    this.timer = setTimeout(() => this.lost(), CONNECT_TIMEOUT_MS);
    this.socket = this.network.connect("api/remote.mux", {
      opened: current(() => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => (this.failures = 0), STEADY_MS);
        this.status.set("online");
        this.liveness.start();
        for (const watch of this.watches) this.open(watch);
      }),
      received: current((text: string) => this.receive(JSON.parse(text) as ServerFrame)),
      closed: current(() => this.lost()),
    });
  }

  /** Closes the socket for good and forgets every stream. */
  reset(): void {
    this.stop();
    this.watches.clear();
    this.status.set("connecting");
  }

  private stop(): void {
    this.generation++;
    this.liveness.stop();
    clearTimeout(this.timer);
    this.socket?.close();
    this.socket = undefined;
    if (this.status.get() === "online") this.status.set("connecting");
    for (const watch of this.watches) this.close(watch);
  }

  /** Keeps a stream open until the returned function is called. */
  watch<Endpoint extends keyof Streams>(endpoint: Endpoint, watcher: Watcher<Endpoint>): () => void {
    const watch: Watch = { endpoint, watcher, failures: 0 };
    this.watches.add(watch);
    if (this.status.get() === "online") this.open(watch);
    return () => {
      this.watches.delete(watch);
      this.close(watch);
    };
  }

  private lost(): void {
    const refused = this.status.get() !== "online";
    this.stop();
    this.status.set("offline");
    this.timer = setTimeout(() => this.connect(), backoff(this.failures++));
    if (refused) this.onRefused();
  }

  /** A page cannot see or send pings. This stream answers at once, and is cancelled when it has. */
  private probe(): void {
    this.send({ type: "open", streamId: `${PROBE_ID}${++this.opened}`, endpoint: "session/index", payload: { args: { request: {} } } });
  }

  private receive(frame: ServerFrame): void {
    this.liveness.heard();
    if (frame.type === "item" && frame.streamId.startsWith(PROBE_ID)) this.send({ type: "cancel", streamId: frame.streamId });
    const watch = this.streams.get(frame.streamId);
    if (!watch) return;
    if (frame.type === "item") {
      if (watch.watcher.item(frame.value as Streams[keyof Streams]["output"]) === "gap") this.reopen(watch);
      else watch.failures = 0;
      return;
    }
    this.streams.delete(frame.streamId);
    const error = frame.type === "error" ? new CallError(frame.error.code, frame.error.message) : undefined;
    if (!error || error.passing) this.reopen(watch);
    else this.watches.delete(watch);
    if (error) watch.watcher.failed(error);
    if (error?.code === "gateway/unauthenticated") this.onRefused();
  }

  private open(watch: Watch): void {
    const streamId = (watch.streamId = String(++this.opened));
    this.streams.set(streamId, watch);
    this.send({ type: "open", streamId, endpoint: watch.endpoint, payload: { args: { request: watch.watcher.args() } } });
  }

  private reopen(watch: Watch): void {
    this.close(watch);
    watch.timer = setTimeout(() => this.open(watch), backoff(watch.failures++));
  }

  private close({ streamId, timer }: Watch): void {
    clearTimeout(timer);
    if (streamId !== undefined && this.streams.delete(streamId)) this.send({ type: "cancel", streamId });
  }

  private send(frame: ClientFrame): void {
    this.socket?.send(JSON.stringify(frame));
  }
}
