import { randomBytes, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { use, words } from "../browser/support/script";
import { Cluster, type Node, PERSON } from "./support/cluster";
import { certificate, freePort } from "./support/network";
import { startNginx } from "./support/nginx";
import { Person, textOf } from "./support/person";
import { Scratch } from "./support/scratch";
import { answerTo, Site } from "./support/site";

const scratch = Scratch.forFile();
let cluster: Cluster, gateway: Node, site: Site, person: Person, link: string, accessLog: string;

beforeAll(async () => {
  const port = await freePort();
  const { cert, key, pem } = await certificate(scratch, "remuda.example.com");
  site = new Site(`https://remuda.example.com:${port}/agents/`, port, pem);
  cluster = await Cluster.migrated(scratch, { REMUDA_PUBLIC_URL: site.url });
  await cluster.start("host");
  gateway = await cluster.start("gateway");
  accessLog = join(scratch.path, "access.log");
  await startNginx(scratch, "deploy/nginx.conf", port, {
    "10.0.0.11:7420": `127.0.0.1:${gateway.port}`,
    "10.0.0.12:7420": `127.0.0.1:${(await cluster.start("gateway")).port}`,
    "listen 443": `listen 127.0.0.1:${port}`,
    "/etc/ssl/remuda/fullchain.pem": cert,
    "/etc/ssl/remuda/privkey.pem": key,
    "/var/log/nginx/remuda.log": accessLog,
  });
  link = await cluster.remuda("admin", "link", ...PERSON);
  person = await Person.withLink(site, link);
});

test("the page and its script are served under the prefix", async () => {
  expect((await site.send("GET", "/agents")).headers.location).toBe(site.url);
  const page = (await person.send("GET", "./")).body.toString();
  const script = /<script[^>]* src="([^"]+)"/.exec(page)?.[1] ?? "";
  expect((await person.send("GET", script)).headers["content-type"]).toContain("javascript");
});

test("a turn's words arrive while the model is still talking", async () => {
  const [session, gate] = [await person.create(), randomUUID()];
  const turn = session.play([{ words: 20 }, { gate }, use("bash", { command: "echo through" })]);
  await session.until("the words", () => session.live.trim() === words(20));
  expect(session.all("assistant/message")).toEqual([]);
  await fetch(`${cluster.env.REMUDA_MODEL_URL}/gates/${gate}`, { method: "POST" });
  await turn;
  expect(session.all("tool/result").map(textOf).join().trim()).toBe("through");
  session.close();
});

test("a file far over nginx's default limit goes up and comes back", async () => {
  const [session, bytes] = [await person.create(), randomBytes(8 << 20)];
  await person.send("PUT", session.file("large"), bytes);
  expect((await person.send("GET", session.file("large"))).body.equals(bytes)).toBe(true);
  session.close();
});

test("an upload of 1 GiB reaches the gateway before its body is sent, and a larger one does not", async () => {
  const statusOf = async (length: number) => {
    const request = site.begin("PUT", `api/workspace.file?sessionId=${randomUUID()}&path=a`, { "content-length": `${length}` });
    request.write("a");
    return (await answerTo(request).finally(() => request.destroy())).status;
  };
  // Only the gateway knows that the request has no credential.
  expect([await statusOf(2 ** 30), await statusOf(2 ** 30 + 1)]).toEqual([401, 413]);
});

test("a sign-in link stays out of the access log", async () => {
  const log = await readFile(accessLog, "utf8");
  expect(log).toContain('"GET /agents/" 303');
  expect(log).not.toContain(new URL(link).searchParams.get("token"));
});

test("calls go on when one gateway has stopped", async () => {
  await gateway.program.stop();
  const session = await person.create();
  expect([await session.bash("echo 1"), await session.bash("echo 2")]).toEqual(["1", "2"]);
  session.close();
});
