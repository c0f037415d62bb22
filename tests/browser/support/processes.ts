import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const BINARY = resolve(ROOT, process.env.TEST_BINARY ?? "target/debug/remuda");

/** A key or a setting of the developer's own must not reach the server under test. */
export const cleanEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_API_KEY$|^REMUDA_/.test(name)));

const START_MS = 120_000;
const POLL_MS = 50;

export async function freeAddress(): Promise<string> {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  // The closed connection keeps the kernel from giving the port to anybody else for a minute.
  await once(connect(port, "127.0.0.1").resume(), "close");
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

/** One run of the binary. */
export class Process {
  private readonly child: ChildProcess;
  private output = "";
  private log = "";

  constructor(private readonly args: string[]) {
    this.child = spawn(BINARY, args, { env: cleanEnv, stdio: ["ignore", "pipe", "pipe"] });
    this.child.stdout?.on("data", (data: Buffer) => (this.output += data.toString()));
    this.child.stderr?.on("data", (data: Buffer) => (this.log += data.toString()));
    this.child.on("error", (error) => (this.log += error.message));
  }

  private get running(): boolean {
    return this.child.pid !== undefined && this.child.exitCode === null && this.child.signalCode === null;
  }

  /** The first text on its standard output that matches and ends a line. */
  printed(wanted: RegExp): Promise<string> {
    return this.until(() => new RegExp(`${wanted.source}(?=\n)`).exec(this.output)?.[0]);
  }

  async ready(ops: string): Promise<void> {
    await this.until(() => fetch(`http://${ops}/readyz`).then(({ ok }) => ok || undefined, () => undefined));
  }

  async stop(signal: "SIGTERM" | "SIGKILL"): Promise<void> {
    if (this.running && this.child.kill(signal)) await once(this.child, "exit");
  }

  private async until<T>(look: () => Promise<T | undefined> | T | undefined): Promise<T> {
    for (const deadline = Date.now() + START_MS; Date.now() < deadline; ) {
      const found = await look();
      if (found !== undefined) return found;
      if (!this.running) break;
      await pause(POLL_MS);
    }
    throw new Error(`${BINARY} ${this.args.join(" ")} did not come up:\n${this.log}`);
  }
}

/** Processes and a directory that go together. */
export class Yard {
  private readonly processes: Process[] = [];

  private constructor(readonly directory: string) {}

  static async make(): Promise<Yard> {
    const directory = await mkdtemp(join(tmpdir(), "remuda-browser-"));
    // As root, Postgres and the sandboxes run as other users, who have to get through.
    await chmod(directory, 0o711);
    return new Yard(directory);
  }

  start(...args: string[]): Process {
    const started = new Process(args);
    this.processes.unshift(started);
    return started;
  }

  /** Newest first, so that no node outlives its database. */
  async clear(): Promise<void> {
    for (const started of this.processes) await started.stop("SIGTERM");
    await rm(this.directory, { recursive: true, force: true });
  }
}
