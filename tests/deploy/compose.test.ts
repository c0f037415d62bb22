import { copyFile, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BINARY, ROOT } from "../browser/support/processes";
import { Cluster, PERSON } from "./support/cluster";
import { freePort } from "./support/network";
import { startNginx } from "./support/nginx";
import { Person } from "./support/person";
import { type Env, Program, run } from "./support/programs";
import { Scratch } from "./support/scratch";
import { Site } from "./support/site";

interface Service {
  environment?: Env;
  deploy?: { replicas: number };
  ports?: { host_ip: string }[];
}

/** A copy, so that a developer's own settings are neither read nor changed. */
async function project(): Promise<string> {
  const directory = await (await Scratch.forTest()).directory("compose");
  for (const file of ["compose.yaml", "init"]) await copyFile(join(ROOT, "deploy/compose", file), join(directory, file));
  return directory;
}

const config = (cwd: string) => run(["docker-compose", "config", "--format", "json"], { cwd, env: { HOME: cwd } });

test("Compose accepts the file: two gateways and two hosts, behind a proxy on loopback", async () => {
  const directory = await project();
  await run([join(directory, "init")]);
  const { services } = JSON.parse(await config(directory)) as { services: Record<string, Service> };
  expect([services.gateway?.deploy?.replicas, services.host?.deploy?.replicas]).toEqual([2, 2]);
  expect(Object.entries(services).flatMap(([name, { ports }]) => ports?.map(({ host_ip }) => [name, host_ip]) ?? [])).toEqual([["proxy", "127.0.0.1"]]);

  // The binary warns of each variable that is no setting.
  for (const role of ["gateway", "host", "migrate"]) {
    const remuda = new Program([BINARY, role, "--help"], { env: services[role]?.environment });
    expect([await remuda.ended, remuda.log]).toEqual([0, ""]);
  }
});

test("there is no default secret, and the one that init makes is private and kept", async () => {
  const directory = await project();
  await expect(config(directory)).rejects.toThrow("run ./init first");
  const init = () => run([join(directory, "init")]).then(() => readFile(join(directory, ".env"), "utf8"));
  const first = await init();
  expect(first).toMatch(/^REMUDA_SECRET=[0-9a-f]{48}$/m);
  expect(await init()).toBe(first);
  expect((await stat(join(directory, ".env"))).mode & 0o077).toBe(0);
});

test("a turn passes through the proxy's configuration", async () => {
  const [scratch, port] = [await Scratch.forTest(), await freePort()];
  const site = new Site(`http://localhost:${port}/`);
  const cluster = await Cluster.migrated(scratch, { REMUDA_PUBLIC_URL: site.url });
  await cluster.start("host");
  await startNginx(scratch, "deploy/compose/proxy.conf", port, {
    "listen 7420": `listen 127.0.0.1:${port}`,
    "resolver 127.0.0.11 valid=2s;": "",
    "gateway:7420": `127.0.0.1:${(await cluster.start("gateway")).port}`,
    "/var/log/nginx/access.log": join(scratch.path, "access.log"),
  });
  const session = await (await Person.withLink(site, await cluster.remuda("admin", "link", ...PERSON))).create();
  expect(await session.bash("echo through")).toBe("through");
  session.close();
});
