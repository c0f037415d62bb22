import { expect, test } from "vitest";
import { signIn } from "./support/browser";
import { Gate, script } from "./support/script";
import { shows, type Tab } from "./support/tab";

/** Three tabs on a turn that waits in mid-reply. */
async function busy() {
  const [first, gate] = [await signIn(), new Gate()];
  await first.begin(script([{ say: "Partly" }, gate.act, { say: " done." }]));
  const second = await first.twin();
  const third = await first.twin();
  const all = (check: (tab: Tab) => Promise<unknown>) => Promise.all([first, second, third].map(check));
  await all((tab) => shows(tab.replies, ["Partly"]));
  return { first, second, third, all, gate };
}

const press = (tab: Tab, name: string, item: string) => tab.button(name, tab.queue.getByRole("listitem").filter({ hasText: item })).click();
const editor = (tab: Tab) => tab.queue.getByRole("textbox");

test("three tabs agree on edits, removals and steering", async () => {
  const { first, second, third, all, gate } = await busy();
  for (const text of ["one", "two", "three"]) await first.send(text);
  await all((tab) => shows(tab.queued, ["one", "two", "three"]));

  await press(second, "Edit", "one");
  await editor(second).fill("uno");
  await editor(second).press("Enter");
  await press(third, "Remove", "two");
  await all((tab) => shows(tab.queued, ["uno", "three"]));
  await press(second, "Steer", "three");
  await first.queue.getByText("Next step").waitFor();
  await first.send("four", "Control+Enter");
  await all((tab) => shows(tab.queue.locator("li:has(.tag) .text"), ["three", "four"]));

  await gate.open();
  await all(async (tab) => {
    await shows(tab.prompts, [expect.stringContaining("script:"), "three", "four", "uno"]);
    await shows(tab.log.locator(".prompt:has(.tag) .plain"), ["three", "four"]);
    await tab.queue.waitFor({ state: "detached" });
  });
});

test("Stop keeps the partial reply and pauses the queue until Resume", async () => {
  const { first, second, all } = await busy();
  await first.send(script([{ say: "Next." }]));
  await second.queued.waitFor();
  await second.button("Stop").click();
  await all(async (tab) => {
    await tab.log.getByText("Stopped").waitFor();
    await tab.button("Resume").waitFor();
    await shows(tab.replies, ["Partly"]);
  });
  await first.button("Resume").click();
  await all((tab) => shows(tab.replies, ["Partly", "Next."]));
  await all((tab) => tab.queue.waitFor({ state: "detached" }));
});

test("an edit starts from the whole text, and is not lost if the item goes", async () => {
  const { first, second } = await busy();
  const long = "long ".repeat(600).trim();
  await first.send(long);
  await press(first, "Edit", "long");
  expect(await editor(first).inputValue()).toBe(long);
  await editor(first).fill("rewritten");
  await press(second, "Remove", "long");
  await expect.poll(() => first.box.inputValue()).toBe("rewritten");
});
