import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { freePort, listening } from "./network";
import { type Env, NOBODY, Program, run } from "./programs";
import type { Scratch } from "./scratch";

interface Postgres {
  port?: number;
  user?: string;
  password?: string;
  args?: string[];
}

/** What the official image does at its first start: a superuser, and an empty database of the same name. */
export async function startPostgres(scratch: Scratch, { port, user = "remuda", password = "for-tests", args = [] }: Postgres = {}): Promise<string> {
  port ??= await freePort();
  const data = join(await scratch.directory("postgres", NOBODY), "data");
  const passwordFile = await scratch.file("password", password);
  await run(["initdb", "-D", data, "-U", user, "--pwfile", passwordFile, "--auth=scram-sha-256", "--locale=C.UTF-8", "--no-sync"], { user: NOBODY });
  const server = scratch.start(["postgres", "-D", data, "-h", "127.0.0.1", "-k", "", "-p", `${port}`, ...args], { user: NOBODY }, "SIGINT");
  const create = ["createdb", "-h", "127.0.0.1", "-p", `${port}`, "-U", user, user];
  await server.until(async () => (await new Program(create, { env: { PGPASSWORD: password } }).ended) === 0);
  return `postgres://${user}:${password}@127.0.0.1:${port}/${user}?sslmode=disable`;
}

export async function startRedis(scratch: Scratch): Promise<string> {
  const port = await freePort();
  const server = scratch.start(["redis-server", "--bind", "127.0.0.1", "--port", `${port}`, "--save", ""], { cwd: scratch.path });
  await server.until(() => listening(port));
  return `redis://127.0.0.1:${port}`;
}

/** An S3 server with the empty bucket `bucket`. Returns the variables that reach it. */
export async function startS3(scratch: Scratch) {
  const [port, directory] = [await freePort(), await scratch.directory("s3")];
  await mkdir(join(directory, "bucket"));
  const command = ["rclone", "serve", "s3", directory, "--addr", `127.0.0.1:${port}`, "--auth-key", "tester,for-tests"];
  await scratch.start(command, { env: { HOME: scratch.path } }).until(() => listening(port));
  return {
    AWS_ENDPOINT: `http://127.0.0.1:${port}`,
    AWS_ALLOW_HTTP: "true",
    AWS_ACCESS_KEY_ID: "tester",
    AWS_SECRET_ACCESS_KEY: "for-tests",
  } satisfies Env;
}
