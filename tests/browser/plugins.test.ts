import { execFile } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, inject, test } from "vitest";
import { admin, call, ownYard, signIn } from "./support/browser";
import { freeAddress, ROOT } from "./support/processes";
import { script } from "./support/script";
import { node } from "./support/server";
import { shows, type Tab } from "./support/tab";

const emit = (tab: Tab, type: string, data: object) => call(tab, "session/emit", { sessionId: tab.sessionId, type, data });

test("the example plugin folds a family of emitted events into one card, live and replayed", async () => {
  const tab = await signIn();
  await tab.begin(script([{ say: "Ready." }]));
  const card = tab.log.getByRole("region", { name: "Review: Parser" });
  await emit(tab, "x-review/start", { reviewId: "r", title: "Parser", files: 2 });
  await emit(tab, "x-review/progress", { reviewId: "r", file: "a.rs", finding: "unused" });
  await shows(card.locator(".tag, p"), ["1 / 2", "a.rs unused"]);
  await emit(tab, "x-review/end", { reviewId: "r", verdict: "approved" });
  await shows(card.locator(".tag, p"), ["approved", "a.rs unused"]);
  await tab.page.reload();
  await shows(card.locator(".tag, p"), ["approved", "a.rs unused"]);
  expect(await card.evaluate((element) => getComputedStyle(element).display)).toBe("grid");
});

test("the guide's shell commands make the example's card", async () => {
  const [tab, site] = [await signIn(), inject("server")];
  await tab.begin(script([{ say: "Ready." }]));
  const commands = /^emit\(\) [^`]+/m.exec(await readFile(join(ROOT, "docs/plugins.md"), "utf8"))?.[0] ?? "";
  const TOKEN = await admin("token", site, await tab.page.locator(".account span").innerText());
  await promisify(execFile)("bash", ["-ec", commands], { env: { PATH: process.env.PATH, REMUDA: site.url, SESSION: tab.sessionId, TOKEN } });
  await shows(tab.log.getByRole("region", { name: "Review: Parser" }).locator(".tag, p"), ["approved", "lexer.rs An unused import"]);
});

const plugin = (name: string, start: string, body: string) => `export default ({ h, registerNode, registerResource, useResource, useEmit }) => {
  registerResource("${name}", ({ path, set }) => set(path.toUpperCase()));
  const match = (event) => (event.type === "x-${name}" ? { id: String(event.seq), role: "start" } : null);
  registerNode({ kind: "${name}", target: "chat", match, start: ${start}, update: (state) => state, buildViewNode: () => ({ data: 1 }) }, () => { ${body} });
};`;

test("a plugin that throws is disabled with a notice, and the page and the other plugins live on", async () => {
  const [yard, { config }, listen] = [await ownYard(), inject("server"), await freeAddress()];
  const plugins = {
    "load.js": "throw new Error('at load');",
    "fold.js": plugin("fold", "() => { throw new Error('in start'); }", "return null;"),
    "paint.mjs": plugin("paint", "() => 1", "throw new Error('in a render');"),
    "sound.js": plugin("sound", "() => 1", `const emit = useEmit(); return h("button", { onClick: () => emit("x-echo", {}) }, useResource("remuda-resource://sound/well").value);`),
  };
  for (const [name, source] of Object.entries(plugins)) await writeFile(join(yard.directory, name), source);
  const url = `http://${listen}`;
  await node(yard, "gateway", config, "--listen", listen, "--public-url", url, "--plugin-dir", yard.directory);
  const tab = await signIn({}, { config, url });
  await tab.page.getByText("The plugin load is disabled: at load").waitFor();
  await tab.begin(script([{ say: "Ready." }]));
  for (const name of ["fold", "paint", "sound"]) await emit(tab, `x-${name}`, {});
  await tab.page.getByText("The plugin fold is disabled: in start").waitFor();
  await tab.page.getByText("The plugin paint is disabled: in a render").waitFor();
  await tab.button("WELL").click();
  await shows(tab.log.locator('[data-kind="unknown"]'), ["x-fold", "x-paint", "x-echo"]);
  await shows(tab.replies, ["Ready."]);
});
