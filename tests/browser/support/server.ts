import { join } from "node:path";
import { serveOutside } from "./outside";
import { freeAddress, type Process, ROOT, Yard } from "./processes";

/** Where a person signs in. */
export interface Site {
  config: string;
  url: string;
}

/** The cluster that most tests share. */
type Shared = Site & { modelUrl: string; outsideUrl: string };

declare module "vitest" {
  interface ProvidedContext {
    server: Shared;
  }
}

export const modelFlags = (modelUrl: string) => ["--model-url", modelUrl, "--model", "scripted", "--generate-titles", "false"];

/** A cluster of its own, with the sign-in link that it printed. */
export async function up(yard: Yard, ...flags: string[]): Promise<Site & { link: string }> {
  const data = join(yard.directory, "up");
  const link = await yard.start("up", "--data", data, "--listen", "127.0.0.1:0", ...flags).printed(/http\S+\?token=\S+/);
  return { config: join(data, "remuda.toml"), url: new URL(link).origin, link };
}

/** One more gateway or host node for the cluster of `config`. */
export async function node(yard: Yard, role: "gateway" | "host", config: string, ...flags: string[]): Promise<{ process: Process; ops: string }> {
  const ops = await freeAddress();
  const process = yard.start(role, "--config", config, "--ops-listen", ops, ...flags);
  await process.ready(ops);
  return { process, ops };
}

export default async function setUp(project: { provide(key: "server", server: Shared): void }): Promise<() => Promise<void>> {
  const yard = await Yard.make();
  const outside = await serveOutside(yard.directory);
  const tearDown = () => yard.clear().finally(outside.close);
  try {
    const modelUrl = await yard.start("scripted-model", "--listen", "127.0.0.1:0").printed(/http:\/\/\S+/);
    const models = [...modelFlags(modelUrl), "--models", JSON.stringify([{ model: "scripted-small", context: 50_000 }])];
    const { config, url } = await up(yard, ...models, ...outside.flags, "--plugin-dir", join(ROOT, "examples/plugins"));
    project.provide("server", { config, url, modelUrl, outsideUrl: outside.url });
  } catch (error) {
    await tearDown();
    throw error;
  }
  return tearDown;
}
