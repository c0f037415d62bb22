import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { accessible } from "./support/axe";
import { call, LAN_NAME, ownYard, signIn, visit } from "./support/browser";
import { freeAddress, ROOT } from "./support/processes";
import { script } from "./support/script";
import { node, up } from "./support/server";
import { shows } from "./support/tab";

const heading = { level: 1 };

test("with no model set, the page says that it is a demo and how to set one", async () => {
  const tab = await visit((await up(await ownYard())).link);
  await shows(tab.page.getByRole("note"), [expect.stringMatching(/demo with a scripted model.*DEEPSEEK_API_KEY.*REMUDA_MODEL_URL/)]);
  await tab.begin("hello");
  await tab.cards.first().waitFor();
});

test("under a path prefix, over plain HTTP on a LAN name, everything works", async () => {
  const [{ config }, listen] = [inject("server"), await freeAddress()];
  const url = `http://${listen.replace("127.0.0.1", LAN_NAME)}/agents`;
  await node(await ownYard(), "gateway", config, "--listen", listen, "--public-url", url, "--plugin-dir", join(ROOT, "examples/plugins"));
  const tab = await signIn({}, { config, url });
  const { page } = tab;
  const outside: string[] = [];
  page.on("request", (request) => request.url().startsWith(`${url}/`) || outside.push(request.url()));
  await page.reload();
  expect(await page.evaluate(() => [isSecureContext, "randomUUID" in crypto, "clipboard" in navigator])).toEqual([false, false, false]);

  await page.locator(".composer input[type=file]").setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("attached") });
  await tab.begin(script([{ say: "$x^2$\n\n```js\nlet copied\n```" }]));
  await tab.replies.locator("math").waitFor();
  await shows(tab.replies.locator(".hljs-keyword"), ["let"]);
  expect(await tab.download(tab.log.getByRole("link", { name: "a.txt" }))).toBe("attached");
  await tab.button("Copy").click();
  await tab.box.press("Control+V");
  expect([await tab.box.inputValue(), outside, await page.locator(".banner").count()]).toEqual(["let copied", [], 0]);
});

test("a new person sees an empty list, and no demo notice when a model is set", async () => {
  const tab = await signIn();
  await shows(tab.sessions, ["Your sessions will appear here."]);
  await shows(tab.page.getByRole("note"), []);
});

test("without a cookie, the page says where a link comes from", async () => {
  const { page } = await visit(inject("server").url);
  await shows(page.getByRole("heading", heading), ["You are signed out"]);
  await shows(page.locator("code"), ["remuda up", "remuda admin link"]);
  await accessible(page);
});

test("a tab whose cookie is gone signs out at its next call", async () => {
  const tab = await signIn();
  await tab.begin("hello");
  await tab.page.context().clearCookies();
  await tab.send("anybody there?");
  await shows(tab.page.getByRole("heading", heading), ["You are signed out"]);
});

test("another person's session is not found", async () => {
  const [owner, stranger] = [await signIn(), await signIn()];
  await owner.begin("private");
  await stranger.page.goto(owner.page.url());
  await shows(stranger.page.getByRole("heading", heading), ["Session not found"]);
  expect(await stranger.box.count()).toBe(0);
});

test("a rename reaches the other tab, and Escape renames nothing", async () => {
  const first = await signIn();
  await first.begin("hello");
  const second = await first.twin();
  for (const [title, key] of [["<i>Kept</i>", "Enter"], ["Dropped", "Escape"]] as const) {
    await first.button("Rename").click();
    await first.page.getByRole("textbox", { name: "Title" }).fill(title);
    await first.page.keyboard.press(key);
  }
  await first.send("after");
  await shows(second.prompts, ["hello", "after"]);
  await shows(second.page.getByRole("heading", heading), ["<i>Kept</i>"]);
  await shows(second.sessions.locator(".clip"), ["<i>Kept</i>"]);
});

test("a long list comes in pages", async () => {
  const tab = await signIn();
  for (let made = 0; made < 105; made++) await call(tab, "session/create", {});
  await tab.page.reload();
  await tab.button("Show more").click();
  await expect.poll(() => tab.sessions.getByRole("link").count()).toBe(105);
  await shows(tab.button("Show more"), []);
});

test("on a phone, in Chinese, the list is a drawer and nothing overflows", async () => {
  const { page } = await signIn({ locale: "zh-CN", viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true });
  await page.getByRole("textbox", { name: "消息" }).fill(script([{ say: "x".repeat(300) }]));
  await page.getByRole("button", { name: "发送" }).tap();
  await page.getByRole("log").getByRole("button", { name: "从这里创建分支" }).waitFor();
  expect(await page.getByRole("log").evaluate((log) => [log.scrollWidth, document.documentElement.scrollWidth])).toEqual([360, 360]);
  await accessible(page);
  await page.getByRole("button", { name: "显示会话列表" }).tap();
  await page.getByRole("link", { name: "新会话" }).tap();
  await page.getByRole("navigation").waitFor({ state: "hidden" });
  await shows(page.getByRole("heading", heading), ["今天做点什么？"]);
});
