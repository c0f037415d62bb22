import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { type Manifest, PRODUCTION, render, set, TRIAL } from "./support/chart";
import { PERSON, SECRET, startModel } from "./support/cluster";
import { Kubelet, type Pod } from "./support/kubelet";
import { Load, TURNS_PER_SESSION } from "./support/load";
import { certificate, metric } from "./support/network";
import { Person, textOf } from "./support/person";
import { type Env, until } from "./support/programs";
import { Scratch } from "./support/scratch";
import { Site } from "./support/site";
import { startPostgres, startRedis, startS3 } from "./support/stores";

const WORKERS = 6;

const complaints = (pods: Pod[]) => pods.flatMap(({ log }) => log.split("\n").filter((line) => /^warning|\b(WARN|ERROR)\b/.test(line)));

test("the trial's pods wait for the migration, and hosts scale from 1 to 3 to 1 under load with nothing lost", async () => {
  const kubelet = await Kubelet.load(await Scratch.forTest(), await render(...TRIAL));
  const start = async (component: string) => (await kubelet.create(component)).run();

  await Promise.all(["postgres", "redis", "s3", "model"].map(start));
  const [gateway, other, first] = [await kubelet.create("gateway"), await kubelet.create("gateway"), await kubelet.create("host")];
  const nodes = Promise.all([gateway, other, first].map((pod) => pod.run()));
  await until("the nodes to wait for the schema", () => [gateway, other, first].every(({ log }) => log.includes("remuda migrate")));
  await start("migrate");
  await nodes;
  await first.exec("remuda", "doctor");

  const token = await gateway.exec("remuda", "admin", "token", ...PERSON);
  const person = Person.withToken(Site.local(kubelet.service("remuda-gateway:7420")), token);
  const load = new Load(Array.from({ length: WORKERS }, (_, index) => (index % 2 ? person : Person.withToken(Site.local(other.port("public")), token))));
  const busy = (pod: Pod) => load.during(until("a turn on the host", () => metric(pod.port("ops"), "remuda_turns_running")));
  await load.more(WORKERS);

  const [second, third] = await load.during(Promise.all([start("host"), start("host")]));
  await Promise.all([busy(second), busy(third)]);
  await load.more(WORKERS);

  for (const leaving of [first, second]) {
    await busy(leaving);
    expect(await load.during(leaving.delete())).toBe(0);
  }
  await load.more(WORKERS);
  await load.stop();

  const counts = Array.from({ length: TURNS_PER_SESSION }, (_, turn) => turn);
  for (const session of load.sessions) {
    expect(session.events.map(({ seq }) => seq)).toEqual(session.events.map((_, index) => index));
    expect(session.all("turn/recovered")).toEqual([]);
    expect(session.all("tool/result").map((result) => textOf(result)?.trim())).toEqual(counts.map((turn) => `${turn + 1}`));
    expect((await person.send("GET", session.file("tally"))).body.toString()).toBe(counts.map((turn) => `${turn}\n`).join(""));
    session.close();
  }
  await expect.poll(() => metric(gateway.port("ops"), "remuda_hosts_ready")).toBe(1);
  expect(complaints([gateway, other, first, second, third])).toEqual([]);
  expect(await gateway.delete()).toBe(0);
});

test("the trial's S3 server stores large files, and forks and deletes sessions", async () => {
  const kubelet = await Kubelet.load(await Scratch.forTest(), await render(...TRIAL));
  const start = async (component: string) => (await kubelet.create(component)).run();
  await Promise.all(["postgres", "redis", "s3", "model", "migrate"].map(start));
  const [gateway, host] = await Promise.all([start("gateway"), start("host")]);
  const person = Person.withToken(Site.local(gateway.port("public")), await gateway.exec("remuda", "admin", "token", ...PERSON));

  const original = await person.create();
  const sum = await original.bash("head -c 40M /dev/urandom >large; sha256sum large");
  const fork = await person.open((await person.call<{ sessionId: string }>("session/fork", { sessionId: original.id })).sessionId);
  original.close();
  await person.call("session/delete", { sessionId: original.id });
  expect(await fork.bash("sha256sum large")).toBe(sum);
  expect(sum).toMatch(/^[0-9a-f]{64} /);
  fork.close();
  expect((await Site.local(kubelet.service("remuda-s3:9000")).send("GET", "/remuda")).status).toBeOneOf([400, 403]);
  expect(complaints([gateway, host])).toEqual([]);
});

test("production's pods complete a turn on the stores that their Secrets name, over TLS", async () => {
  const scratch = await Scratch.forTest();
  const secret = (name: string, values: Env): Manifest => {
    const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString("base64")]));
    return { kind: "Secret", metadata: { name }, data };
  };
  const tls = await certificate(scratch, "remuda.example.com");
  const kubelet = await Kubelet.load(scratch, [
    ...(await render(...PRODUCTION, ...set({ "blobs.url": "s3://bucket/remuda", "gateway.tlsSecret": "remuda-tls" }))),
    secret("remuda", { REMUDA_SECRET: SECRET, "database-url": await startPostgres(scratch), "redis-url": await startRedis(scratch) }),
    secret("remuda-blobs", await startS3(scratch)),
    secret("remuda-model", { REMUDA_MODEL_URL: await startModel(scratch), REMUDA_MODEL: "scripted" }),
    secret("remuda-tls", { "tls.crt": tls.pem, "tls.key": await readFile(tls.key, "utf8") }),
  ]);
  const start = async (component: string) => (await kubelet.create(component)).run();
  await start("migrate");
  const [gateway, host] = await Promise.all([start("gateway"), start("host")]);

  const site = new Site("https://remuda.example.com/", kubelet.service("remuda-gateway:7420"), tls.pem);
  const person = await Person.withLink(site, (await gateway.exec("remuda", "admin", "link", ...PERSON)).trim());
  const session = await person.create();
  expect(await session.bash("echo $((6 * 7)) | tee answer")).toBe("42");
  session.close();
  expect(complaints([gateway, host])).toEqual([]);
});
