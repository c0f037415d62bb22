import { expect, inject, test } from "vitest";
import { accessible } from "./support/axe";
import { signIn } from "./support/browser";
import { UNLISTED_NAME } from "./support/outside";
import { script, use } from "./support/script";
import { shows } from "./support/tab";

const { outsideUrl } = inject("server");
const fetching = (url: string) => use("web_fetch", { url });

test("a fetch and a search get their cards, and what a site says stays text", async () => {
  const tab = await signIn();
  await tab.begin(script([fetching(`${outsideUrl}/`), fetching(`${outsideUrl}/gone`), use("web_search", { queries: ["horses"] })]));
  await tab.turns(1);
  for (const summary of await tab.cards.locator("summary").all()) await summary.click();
  await shows(tab.cards.nth(0).locator("a, .tag, .output"), [`${outsideUrl}/`, "200", expect.stringMatching(/^# Hello[^]*<img src=page/)]);
  await shows(tab.cards.nth(1).locator(".file-name .failed"), ["404"]);
  const sources = tab.cards.nth(2);
  await shows(sources.getByRole("link"), ["A <b>page</b>"]);
  await shows(sources.getByRole("listitem"), [expect.stringContaining("About <img src=snippet>"), expect.stringContaining("Not a link")]);
  expect(await sources.getByRole("link").getAttribute("href")).toBe("https://docs.example/a");
  await accessible(tab.page);
});

test("a new host waits for an approval, which says that it holds for the session, and does", async () => {
  const tab = await signIn();
  const host = `${UNLISTED_NAME}:${new URL(outsideUrl).port}`;
  const command = `curl -s http://${host}/`;
  await tab.begin(script([use("bash", { command })], [fetching(`http://${host}/`)]));
  await shows(tab.approval.locator("h2, .command"), [`Allow a connection to ${host}?`, command]);
  await tab.button("Allow for this session").click();
  await tab.turns(1);
  await shows(tab.log.locator(".note"), [`ann allowed ${host}`]);
  for (const summary of await tab.cards.locator("summary").all()) await summary.click();
  await shows(tab.cards.locator(".output"), [expect.stringMatching(/^<h1>Hello/), expect.stringMatching(/^# Hello/)]);
});

test("a repository is cloned, and each push shows its refs and waits", async () => {
  const tab = await signIn();
  const git = `${outsideUrl}/app.git`;
  const push = (branch: string) => use("bash", { command: `git push -q origin HEAD:${branch}` });
  await tab.page.getByRole("textbox", { name: "Repository URL" }).fill(git);
  await tab.begin(script([push("unwanted")], [push("wanted")]));
  for (const [branch, decision] of [["unwanted", "Reject"], ["wanted", "Allow once"]] as const) {
    await shows(tab.approval.locator("h2, code.reason"), [`Allow a push to ${git}?`, expect.stringContaining(`refs/heads/${branch} → `)]);
    await tab.button(decision).click();
  }
  await tab.turns(1);
  const branches = await (await fetch(`${git}/info/refs`)).text();
  expect(branches.match(/refs\/heads\/\w+/g)).toEqual(["refs/heads/main", "refs/heads/wanted"]);
  await tab.openPanel("Files");
  await tab.panel.getByRole("button", { name: "README.md" }).click();
  await shows(tab.panel.locator(".line"), ["# App"]);
});
