import { BINARY } from "../../browser/support/processes";
import { answers, freePort } from "./network";
import { type Env, type Program, run } from "./programs";
import type { Scratch } from "./scratch";
import { startPostgres, startRedis } from "./stores";

export const SECRET = "a-secret-of-thirty-two-characters";
export const PERSON = ["--tenant", "team", "--user", "ann@example.com"];

export interface Node {
  program: Program;
  port: number;
  ops: number;
}

export const startModel = (scratch: Scratch) => scratch.start([BINARY, "scripted-model", "--listen", "127.0.0.1:0"]).printed(/http:\/\/\S+/);

/** Stores and a scripted model, on which a test starts nodes. */
export class Cluster {
  private constructor(
    private readonly scratch: Scratch,
    readonly env: Env & { REMUDA_DATABASE_URL: string; REMUDA_MODEL_URL: string },
  ) {}

  /** Its database has no schema yet. */
  static async empty(scratch: Scratch, env: Env = {}): Promise<Cluster> {
    return new Cluster(scratch, {
      REMUDA_DATABASE_URL: await startPostgres(scratch),
      REMUDA_REDIS_URL: await startRedis(scratch),
      REMUDA_BLOB_URL: `file://${await scratch.directory("blobs")}`,
      REMUDA_SECRET: SECRET,
      REMUDA_MODEL_URL: await startModel(scratch),
      REMUDA_MODEL: "scripted",
      REMUDA_GENERATE_TITLES: "false",
      REMUDA_DRAIN_SPREAD: "100ms",
      ...env,
    });
  }

  static async migrated(scratch: Scratch, env: Env = {}): Promise<Cluster> {
    const cluster = await Cluster.empty(scratch, env);
    await cluster.remuda("migrate");
    return cluster;
  }

  async remuda(...args: string[]): Promise<string> {
    return (await run([BINARY, ...args], { env: this.env })).trim();
  }

  token(): Promise<string> {
    return this.remuda("admin", "token", ...PERSON);
  }

  async start(role: "gateway" | "host"): Promise<Node> {
    const [port, ops] = [await freePort(), await freePort()];
    const data = role === "host" ? ["--data", await this.scratch.directory("host")] : [];
    const listeners = ["--listen", `127.0.0.1:${port}`, "--ops-listen", `127.0.0.1:${ops}`];
    const program = this.scratch.start([BINARY, role, ...listeners, ...data], { env: this.env });
    await program.until(() => answers(ops, "/readyz"));
    return { program, port, ops };
  }
}
