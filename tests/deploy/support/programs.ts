import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

export const IS_ROOT = process.getuid?.() === 0;
export const NOBODY = 65534;

const PATIENCE_MS = 90_000;
const POLL_MS = 50;

/** Debian keeps the server's programs off the PATH. */
const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => Number(b) - Number(a)) : [];
export const PATH = [process.env.TEST_TOOLS, ...versions.map((version) => `${DEBIAN_POSTGRES}/${version}/bin`), process.env.PATH]
  .filter(Boolean)
  .join(":");

export type Env = Record<string, string>;

export interface Options {
  /** All of the environment but for PATH, so that no cluster, key or proxy of the developer's is used. */
  env?: Env;
  cwd?: string;
  input?: string;
  /** Who runs it if the test runs as root. It cannot gain privileges. */
  user?: number;
}

export async function until<T>(what: string, look: () => Promise<T> | T): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
    const found = await look();
    if (found) return found;
    await pause(POLL_MS);
  }
  throw new Error(`timed out waiting for ${what}`);
}

export class Program {
  output = "";
  log = "";
  /** The exit code, or the signal that ended it. */
  readonly ended: Promise<number | string>;
  private readonly child: ChildProcess;
  private over = false;

  constructor(
    private readonly command: string[],
    { env, cwd = "/", input, user }: Options = {},
  ) {
    const become = user !== undefined && IS_ROOT ? [`--reuid=${user}`, `--regid=${user}`, "--clear-groups", "--bounding-set=-all"] : [];
    const confine = user === undefined ? [] : ["--no-new-privs"];
    this.child = spawn("setpriv", [...become, ...confine, "--pdeathsig=TERM", "--", ...command], { cwd, env: { PATH, ...env } });
    // A program may exit without reading its input.
    this.child.stdin?.on("error", () => undefined).end(input);
    this.child.stdout?.setEncoding("utf8").on("data", (text: string) => (this.output += text));
    this.child.stderr?.setEncoding("utf8").on("data", (text: string) => (this.log += text));
    this.ended = once(this.child, "close").then(([code, signal]) => {
      this.over = true;
      return (code ?? signal) as number | string;
    });
  }

  /** Waits for something that only this program can bring about. */
  until<T>(look: () => Promise<T> | T): Promise<NonNullable<T>> {
    const alive = async () => {
      if (this.over) throw new Error("it exited");
      return look();
    };
    return until("it", alive).catch((cause: unknown) => {
      throw this.failure(String(cause));
    });
  }

  printed(wanted: RegExp): Promise<string> {
    return this.until(() => new RegExp(`${wanted.source}(?=\n)`).exec(this.output)?.[0]);
  }

  /** SIGTERM, and SIGKILL after the grace period. */
  async stop(graceSeconds = 20, signal: NodeJS.Signals = "SIGTERM"): Promise<number | string> {
    this.child.kill(signal);
    const timer = setTimeout(() => this.child.kill("SIGKILL"), graceSeconds * 1000);
    return this.ended.finally(() => clearTimeout(timer));
  }

  /** Its standard output, once it has exited with 0. */
  async succeeded(): Promise<string> {
    const status = await this.ended;
    if (status !== 0) throw this.failure(`it ended with ${status}`);
    return this.output;
  }

  private failure(why: string): Error {
    return new Error(`${this.command.join(" ")}: ${why}\n${this.output.slice(-4000)}${this.log.slice(-4000)}`);
  }
}

export const run = (command: string[], options?: Options) => new Program(command, options).succeeded();
