import { readdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { BINARY, ROOT } from "../browser/support/processes";
import { Person } from "./support/person";
import { NOBODY, Program, run } from "./support/programs";
import { Scratch } from "./support/scratch";
import { Site } from "./support/site";

const PACKAGED = process.env.TEST_RELEASE_BINARY ?? BINARY;
const SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

const scratch = Scratch.forFile();
let deb: string, root: string;

/** dpkg with a root and a database of the test's own, where none of the dependencies are. */
const dpkg = (...args: string[]) =>
  run(["dpkg", `--root=${root}`, `--log=${scratch.path}/dpkg.log`, "--force-depends,script-chrootless,not-root", ...args], { env: { PATH: SYSTEM_PATH } });

beforeAll(async () => {
  const env = { BINARY: PACKAGED, PATH: process.env.PATH ?? "", HOME: process.env.HOME ?? "" };
  deb = (await run([join(ROOT, "scripts/package-deb"), scratch.path], { env })).trim();
  root = await scratch.directory("root");
  await dpkg("--install", deb);
});

test("apt finds the package's dependencies", async () => {
  expect(await run(["dpkg-deb", "--field", deb, "Depends"])).toMatch(/libc6 \(>= .*bubblewrap/);
  expect(await run(["apt-get", "install", "--simulate", "--no-install-recommends", deb])).toContain("Inst remuda");
});

test("it makes its user, and keeps its settings private", async () => {
  expect(await readFile(join(root, "etc/passwd"), "utf8")).toMatch(/^remuda:.*:\/var\/lib\/remuda:/m);
  expect((await stat(join(root, "etc/remuda/remuda.env"))).mode & 0o777).toBe(0o600);
});

test("systemd accepts the units", async () => {
  const [units, copies] = [join(root, "usr/lib/systemd/system"), await scratch.directory("units")];
  const names = await readdir(units);
  expect(names).toHaveLength(4);
  for (const name of names) await writeFile(join(copies, name), (await readFile(join(units, name), "utf8")).replace("=/usr/bin/", `=${root}/usr/bin/`));
  const verify = new Program(["systemd-analyze", "verify", ...names.map((name) => join(copies, name))]);
  expect([await verify.ended, verify.log.split("\n").filter((line) => line.includes("remuda"))]).toEqual([0, []]);
});

test("bash completes a command", async () => {
  const complete = 'source "$0"; COMP_WORDS=(remuda gate); COMP_CWORD=1; _remuda remuda gate remuda; echo "${COMPREPLY[@]}"';
  expect(await run(["bash", "-c", complete, join(root, "usr/share/bash-completion/completions/remuda")])).toBe("gateway\n");
});

test("an ordinary user's `remuda up` serves the page and completes a turn with a tool", async () => {
  const home = await scratch.directory("home", NOBODY);
  const env = { HOME: home, PATH: `${root}/usr/bin:${process.env.PATH ?? ""}` };
  const up = scratch.start(["remuda", "up", "--listen", "127.0.0.1:0"], { user: NOBODY, cwd: home, env });
  const link = await up.printed(/http\S+\?token=\S+/);
  const person = await Person.withLink(new Site(new URL(link).origin), link);
  expect((await person.send("GET", "/")).body.toString()).toContain("<script");
  const session = await person.create();
  expect(await session.bash("echo $((6 * 7)) >answer && cat $PWD/answer")).toBe("42");
  session.close();
  expect(await up.stop()).toBe(0);
});

test("a purge leaves none of its files", async () => {
  await dpkg("--purge", "remuda");
  expect((await readdir(root, { recursive: true })).filter((path) => path.includes("remuda"))).toEqual([]);
});
