import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { cleanEnv, freeAddress, ROOT } from "../../browser/support/processes";
import { Api, endings, type Logged, until } from "./api";
import { ModelTap } from "./model";

const INSTALLED = resolve(ROOT, process.env.DSH_DIR ?? "target/dsh");

/** The real dsh, with a home of its own. */
export class Dsh {
  readonly home: string;
  readonly work: string;
  private readonly data: string;
  private child: ChildProcess | undefined;

  private constructor(private readonly port: string, readonly model: ModelTap, private readonly modelUrl: string) {
    this.data = join(INSTALLED, `run-${port}`);
    this.home = join(this.data, "home");
    this.work = join(this.data, "work");
  }

  static async make(): Promise<Dsh> {
    const model = new ModelTap();
    const dsh = new Dsh(new URL(`http://${await freeAddress()}`).port, model, await model.listen());
    await rm(dsh.data, { recursive: true, force: true });
    await mkdir(dsh.work, { recursive: true });
    return dsh;
  }

  /** Starts it, after stopping it if it runs, and signs in. */
  async start(): Promise<Api> {
    await this.stop();
    const child = spawn(join(ROOT, "scripts/dsh"), [INSTALLED, this.port, this.modelUrl], { env: cleanEnv, stdio: ["ignore", "pipe", "pipe"] });
    this.child = child;
    let complaints = "";
    child.stderr.on("data", (data: Buffer) => (complaints += data.toString()));
    for await (const line of createInterface(child.stdout)) {
      const link = /http\S+\?token=\S+/.exec(line)?.[0];
      if (!link) continue;
      const cookie = (await fetch(link, { redirect: "manual" })).headers.getSetCookie().map((set) => set.split(";")[0]);
      const { origin } = new URL(link);
      return new Api(origin, { cookie: cookie.join("; "), origin });
    }
    throw new Error(`dsh did not come up:\n${complaints}`);
  }

  async stop(): Promise<void> {
    if (this.child?.exitCode === null && this.child.kill("SIGTERM")) await once(this.child, "exit");
    this.child = undefined;
  }

  async clear(): Promise<void> {
    await this.stop();
    this.model.close();
    await rm(this.data, { recursive: true, force: true });
  }

  /** What it has on disk, so a restart loses none of it. */
  async events(sessionId: string): Promise<Logged[]> {
    const sessions = join(this.home, "sessions");
    const path = (await readdir(sessions, { recursive: true }).catch(() => [])).find((name) => name.endsWith(`/${sessionId}/session.v4.jsonl.zstd`));
    if (!path) return [];
    // The last frame may be half written, which makes zstd fail after it has printed the others.
    const { stdout } = await promisify(execFile)("zstd", ["-dcq", join(sessions, path)], { maxBuffer: 64 << 20 }).catch((error: unknown) => error as { stdout: string });
    return stdout.split("\n").slice(1, -1).map((line) => JSON.parse(line) as Logged);
  }

  /** Prompts, and gives the log once that turn has ended. */
  async turn(api: Api, sessionId: string, text: string, ...parts: object[]): Promise<Logged[]> {
    const ended = endings(await this.events(sessionId)).length;
    await api.prompt(sessionId, text, ...parts);
    return until(() => this.events(sessionId), "turn/end", ended + 1);
  }
}
