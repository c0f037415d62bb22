import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BINARY, ROOT } from "../browser/support/processes";
import { Cluster } from "./support/cluster";
import { Person } from "./support/person";
import { type Env, PATH, run } from "./support/programs";
import { Scratch } from "./support/scratch";
import { Site } from "./support/site";
import { startS3 } from "./support/stores";

/** The first shell block under a heading of the manual. */
async function documented(heading: string): Promise<string> {
  const manual = await readFile(join(ROOT, "docs/operating.md"), "utf8");
  const commands = /```sh\n([^]*?)```/.exec(manual.split(`\n## ${heading}\n`)[1] ?? "")?.[1];
  if (commands === undefined) throw new Error(`the manual has no commands under ${heading}`);
  return commands;
}

/** Each gives Remuda's settings for an empty blob store, and rclone's. */
const STORES: Record<"S3" | "a directory", (scratch: Scratch) => Promise<[Env, Env]>> = {
  async S3(scratch) {
    const s3 = await startS3(scratch);
    const remote = { TYPE: "s3", PROVIDER: "Other", ENDPOINT: s3.AWS_ENDPOINT, ACCESS_KEY_ID: s3.AWS_ACCESS_KEY_ID, SECRET_ACCESS_KEY: s3.AWS_SECRET_ACCESS_KEY };
    const config = Object.fromEntries(Object.entries(remote).map(([name, value]) => [`RCLONE_CONFIG_STORE_${name}`, value]));
    return [{ ...s3, REMUDA_BLOB_URL: "s3://bucket/remuda" }, { ...config, BLOBS: "store:bucket/remuda" }];
  },
  async "a directory"(scratch) {
    const directory = await scratch.directory("blobs");
    return [{ REMUDA_BLOB_URL: `file://${directory}` }, { BLOBS: directory }];
  },
};

test.each([["S3", "a directory"], ["a directory", "S3"]] as const)("a live backup from %s, restored into %s, gives back logs and files", async (from, to) => {
  const scratch = await Scratch.forTest();
  const BACKUP = join(scratch.path, "backup");
  const shell = { BACKUP, HOME: scratch.path, PATH: `${await scratch.bin(BINARY, "remuda")}:${PATH}` };
  const follow = async (heading: string, { env }: Cluster, rclone: Env) =>
    run(["sh", "-euc", await documented(heading)], { env: { REMUDA_DATABASE_URL: env.REMUDA_DATABASE_URL, ...shell, ...rclone } });
  const serve = async (cluster: Cluster, token: string) => {
    await cluster.start("host");
    return Person.withToken(Site.local((await cluster.start("gateway")).port), token);
  };

  const [settings, rclone] = await STORES[from](scratch);
  const original = await Cluster.migrated(scratch, settings);
  const token = await original.token();
  const before = await serve(original, token);
  const [session, bytes] = [await before.create(), randomBytes(3 << 20)];
  await before.send("PUT", session.file("random"), bytes);
  await session.bash("git init -q && echo one >notes && git add . && git commit -qm First");
  await session.bash("echo two >>notes");
  const log = [...session.events];
  await follow("Backup", original, rclone);
  // The original goes on, as it does when a backup is tried out.
  await session.bash("echo later >>notes");
  session.close();

  const [newSettings, newRclone] = await STORES[to](scratch);
  const restored = await Cluster.empty(scratch, newSettings);
  await follow("Restore", restored, newRclone);
  const after = await serve(restored, token);
  const again = await after.open(session.id);
  expect(again.events).toEqual(log);
  expect((await after.send("GET", again.file("random"))).body.equals(bytes)).toBe(true);
  expect(await again.bash("cat notes; git log --format=%s")).toBe("one\ntwo\nFirst");
  again.close();
});
