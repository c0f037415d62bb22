import { expect, test } from "vitest";
import { signIn } from "./support/browser";
import { shows } from "./support/tab";

test("typing on the start page begins a session, and what is typed meanwhile is kept", async () => {
  const tab = await signIn();
  const { page } = tab;
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/api/session/create", async (route) => released.then(() => route.continue()));
  await tab.box.and(page.locator(":focus")).waitFor();
  await page.keyboard.type("first\nsecond\nand a th").then(() => release());
  await page.waitForURL(/#\/s\/.+/);
  await page.keyboard.type("ird");
  await shows(tab.prompts, ["first", "second"]);
  await shows(tab.sessions.locator("[aria-current=page] .clip"), ["first"]);
  expect(await tab.sessions.getByRole("link").count()).toBe(1);
  expect(await tab.box.inputValue()).toBe("and a third");
});

test("Shift+Enter and an input method's Enter do not send, and the draft survives a reload", async () => {
  const tab = await signIn();
  await tab.send("你好", "Shift+Enter");
  await tab.box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await tab.box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await tab.box.pressSequentially("there");
  await tab.page.reload();
  expect(await tab.box.inputValue()).toBe("你好\nthere");
  await tab.box.press("Enter");
  await shows(tab.prompts, ["你好\nthere"]);
});

test("a prompt whose answer was lost is kept, sent again with the same id, and runs once", async () => {
  const tab = await signIn();
  await tab.begin("hello");
  const ids: string[] = [];
  let lose = true;
  await tab.page.route("**/api/session/prompt", async (route) => {
    ids.push(/"requestId":"(\w+)"/.exec(route.request().postData() ?? "")?.[1] ?? "");
    const response = await route.fetch();
    await (lose ? route.abort() : route.fulfill({ response }));
  });
  await tab.send("once");
  const unsent = tab.page.getByRole("region", { name: "Unsent prompts" });
  await unsent.getByText("Not sent.").waitFor();
  lose = false;
  await tab.button("Try again", unsent).click();
  await unsent.waitFor({ state: "detached" });
  expect([ids.length > 1, new Set(ids).size]).toEqual([true, 1]);
  await tab.send("last");
  await shows(tab.prompts, ["hello", "once", "last"]);
});
