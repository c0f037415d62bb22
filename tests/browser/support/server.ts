import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export interface Server {
  binary: string;
  config: string;
  url: string;
  modelUrl: string;
  /** A second `up`, with no model set, and the link that it printed. */
  demoLink: string;
}

declare module "vitest" {
  interface ProvidedContext {
    server: Server;
  }
}

const ROOT = resolve(import.meta.dirname, "../../..");
const binary = resolve(ROOT, process.env.TEST_BINARY ?? "target/debug/remuda");

/** A key or a setting of the developer's own must not reach the server under test. */
export const cleanEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_API_KEY$|^REMUDA_/.test(name)));

const children: ChildProcess[] = [];

/** Starts the binary, and gives the first text on its standard output that matches. */
function start(args: string[], wanted: RegExp): Promise<string> {
  const child = spawn(binary, args, { env: cleanEnv, stdio: ["ignore", "pipe", "pipe"] });
  children.push(child);
  let log = "";
  child.stderr.on("data", (data: Buffer) => (log += data.toString()));
  return new Promise((found, failed) => {
    const fail = (why: string) => failed(new Error(`${binary} ${args.join(" ")}: ${why}\n${log}`));
    setTimeout(() => fail("printed no address"), 120_000).unref();
    child.on("error", (error) => fail(error.message)).on("exit", (code) => fail(`exited with ${String(code)}`));
    createInterface(child.stdout).on("line", (line) => {
      const match = wanted.exec(line);
      if (match) found(match[0]);
    });
  });
}

export default async function setUp(project: { provide(key: "server", server: Server): void }): Promise<() => Promise<void>> {
  const directory = await mkdtemp(join(tmpdir(), "remuda-browser-"));
  // As root, Postgres runs as another user, who has to get through.
  await chmod(directory, 0o711);
  const tearDown = async () => {
    const running = children.filter((child) => child.pid !== undefined && child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => (child.kill("SIGTERM"), once(child, "exit"))));
    await rm(directory, { recursive: true, force: true });
  };
  const up = (name: string, ...flags: string[]) => start(["up", "--data", join(directory, name), "--listen", "127.0.0.1:0", ...flags], /http\S+\?token=\S+/);
  try {
    const modelUrl = await start(["scripted-model", "--listen", "127.0.0.1:0"], /http:\/\/\S+/);
    const link = await up("gated", "--model-url", modelUrl, "--model", "scripted");
    const demoLink = await up("demo");
    project.provide("server", { binary, config: join(directory, "gated/remuda.toml"), url: new URL(link).origin, modelUrl, demoLink });
  } catch (error) {
    await tearDown();
    throw error;
  }
  return tearDown;
}
