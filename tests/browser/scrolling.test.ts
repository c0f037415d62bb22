import { expect, test } from "vitest";
import { call, prompt, signIn } from "./support/browser";
import { Gate, script, use } from "./support/script";
import { shows, type Tab } from "./support/tab";

const below = (tab: Tab) => tab.log.evaluate((log) => log.scrollHeight - log.clientHeight - log.scrollTop);

/** A session of more than one page, freshly opened. */
async function longSession(turns: number): Promise<Tab> {
  const tab = await signIn();
  const { sessionId } = await call<{ sessionId: string }>(tab, "session/create", {});
  for (let turn = 0; turn < turns; turn++) await prompt(tab, sessionId, script([{ say: `reply${turn}x` }]));
  await tab.sessions.getByRole("link").click();
  await tab.replies.getByText(`reply${turns - 1}x`).waitFor();
  await tab.page.reload();
  await tab.replies.first().waitFor();
  return tab;
}

test("an older page arrives in mid-reply, and what is read does not move in any frame", async () => {
  const [tab, gate, ending] = [await longSession(40), new Gate(), new Gate()];
  let release = () => undefined as unknown;
  const released = new Promise<void>((resolve) => (release = resolve));
  await tab.page.route("**/api/session/page", (route) => released.then(() => route.continue()));
  await tab.send(script([{ words: 600, perSecond: 600 }, gate.act, { say: "\n\nmore ".repeat(60), perSecond: 30 }, ending.act, { say: "the end" }]));
  await tab.replies.getByText("w599").waitFor();
  await expect.poll(() => below(tab)).toBeLessThan(2);

  // The oldest loaded rows are mounted as the reader comes near, which moves the top once more.
  const oldest = tab.log.locator(".more + div > :first-child .seat").first();
  await expect.poll(async () => (await tab.log.evaluate((log) => (log.scrollTop = 0)), oldest.count())).toBe(1);
  const places = await oldest.evaluateHandle((row) => {
    const seen = new Set<number>();
    const [channel, look] = [new MessageChannel(), () => requestAnimationFrame(() => channel.port2.postMessage(0))];
    // A message that is posted in a frame arrives when that frame has been painted.
    channel.port1.onmessage = () => (seen.add(Math.round(row.getBoundingClientRect().top)), look());
    look();
    return seen;
  });
  await gate.open();
  await tab.replies.getByText("more", { exact: true }).first().waitFor();
  release();
  await tab.log.locator(".more").waitFor({ state: "detached" });
  await ending.open();
  await tab.replies.getByText("more the end").waitFor();
  expect(await places.evaluate((seen) => Math.max(...seen) - Math.min(...seen))).toBeLessThanOrEqual(1);

  await tab.button("Jump to the latest").click();
  await expect.poll(() => below(tab)).toBeLessThan(2);
});

test("the transcript keeps following when the space below it shrinks and grows at once", async () => {
  const tab = await signIn();
  await tab.begin(script([{ say: "line\n\n".repeat(60) }]));
  await tab.turns(1);
  await tab.box.fill("draft\n".repeat(4));
  await expect.poll(() => below(tab)).toBeLessThan(2);
  await tab.box.evaluate((box) => {
    for (const height of ["2rem", "12rem"]) {
      box.style.height = height;
      box.getBoundingClientRect();
    }
  });
  await expect.poll(() => below(tab)).toBeLessThan(2);
});

test("a card that is pressed in mid-reply stays under the pointer and opens, and following goes on", async () => {
  const [tab, gate] = [await signIn(), new Gate()];
  await tab.begin(script([{ say: "line\n\n".repeat(60) }, use("glob", { pattern: "*" })], [{ say: "first" }, gate.act, { say: "\n\nmore".repeat(20) + " the end" }]));
  await tab.replies.getByText("first").waitFor();
  await tab.cards.locator("summary").hover();
  await tab.page.mouse.down();
  await gate.open();
  await tab.turns(1);
  await tab.page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  await tab.page.mouse.up();
  await tab.cards.locator(".disclosed").waitFor({ state: "attached" });
  await expect.poll(() => below(tab)).toBeLessThan(2);
});

test("a search hit is paged in and shown, far rows are unmounted, and a card comes back open", async () => {
  const tab = await longSession(70);
  await tab.send(script([use("glob", { pattern: "*" })]));
  await tab.cards.locator("summary").click();
  await tab.replies.getByText("Done.").waitFor();
  for (let turn = 0; turn < 14; turn++) await prompt(tab, tab.sessionId, script([{ say: `later${turn}` }]));
  await tab.replies.getByText("later13").waitFor();

  await tab.page.keyboard.press("Control+k");
  await tab.page.keyboard.type("reply3x");
  await shows(tab.sessions.locator("mark"), ["reply3x"]);
  await tab.page.keyboard.press("ArrowDown");
  await tab.page.keyboard.press("Enter");
  const hit = tab.log.locator("[data-revealed]", { hasText: "reply3x" });
  await expect.poll(async () => (await hit.boundingBox())?.y).toSatisfy((top: number) => top > 50 && top < 150);
  await tab.cards.waitFor({ state: "detached" });
  expect(await tab.prompts.count()).toBeLessThan(50);

  await tab.button("Jump to the latest").click();
  await expect.poll(async () => (await tab.log.evaluate((log) => log.scrollBy(0, -log.clientHeight * 0.6)), tab.cards.count())).toBe(1);
  expect(await tab.cards.getAttribute("open")).toBe("");
});
