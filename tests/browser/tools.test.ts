import { expect, test } from "vitest";
import { accessible } from "./support/axe";
import { signIn } from "./support/browser";
import { script, untilFile, use } from "./support/script";
import { shows } from "./support/tab";

const write = use("write", { file_path: "src/a.py", content: "def one():\n    return 1\n" });
const edit = use("edit", { file_path: "src/a.py", old_string: "return 1", new_string: "return 2" });

test("a card that was opened shows live output, and is the same open card when it settles", async () => {
  const tab = await signIn();
  await tab.begin(script([use("bash", { command: `echo early; ${untilFile("go")}; echo late; exit 3` })]));
  await tab.cards.locator("summary").click();
  await shows(tab.cards.locator(".output"), ["early"]);
  const card = await tab.cards.elementHandle();
  await tab.put("go");
  await tab.turns(1);
  await shows(tab.cards.locator(".tag"), ["exit 3"]);
  await shows(tab.cards.locator(".output"), ["early\nlate"]);
  expect(await card.evaluate((details: HTMLDetailsElement) => [details.isConnected, details.open])).toEqual([true, true]);
});

test("each kind of result gets its card, and the plan follows the agent", async () => {
  const tab = await signIn();
  const todos = [{ content: "Write", status: "completed" }, { content: "Check", status: "in_progress" }];
  const looks = [use("grep", { pattern: "return" }), use("glob", { pattern: "**/*.py" }), use("no_such_tool", { a: 1 }), use("todo_write", { todos })];
  await tab.begin(script([write], [use("read", { file_path: "src/a.py" })], [edit], looks));
  await tab.turns(1);
  for (const summary of (await tab.log.locator(".tool:not([open]) > summary").elementHandles())) await summary.click();
  const card = (index: number) => tab.cards.nth(index);
  await shows(card(0).locator(".added"), ["def one():", "return 1"]);
  await shows(card(1).locator('[data-number="2"] .hljs-keyword'), ["return"]);
  await shows(card(2).locator(".deleted, .added"), ["return 1", "return 2"]);
  await shows(card(3).locator('.file-name, [data-number="2"]'), ["src/a.py", "return 2"]);
  await shows(card(4).locator(".output"), ["src/a.py"]);
  await shows(card(5).locator(".tag, .output"), ["failed", '{\n  "a": 1\n}', expect.stringContaining("no_such_tool")]);
  await shows(tab.log.locator('[data-kind="unknown"]'), []);

  const plan = tab.page.getByRole("region", { name: "Plan" });
  await shows(plan.locator(".aside, .tag"), ["Check", "1 of 2"]);
  await plan.locator("summary").click();
  await shows(plan.getByRole("listitem"), ["Write", "Check"]);
  await accessible(tab.page);
});

test("three tabs see one approval with its exact command, and one decision settles all", async () => {
  const first = await signIn();
  const command = "echo 'one  two' &&\n  echo three";
  await first.page.getByRole("combobox", { name: "Permission" }).selectOption("Ask first");
  await first.begin(script([use("bash", { command })], [write]));
  const [second, third] = [await first.twin(), await first.twin()];
  const tabs = [first, second, third];
  for (const tab of tabs) {
    await shows(tab.approval.locator(".command"), [command]);
    await tab.sessions.getByText("Needs you").waitFor();
  }
  await accessible(third.page);
  await second.button("Allow once").click();
  for (const tab of tabs) await shows(tab.approval.locator(".file-name code, .added"), ["src/a.py", "def one():", "return 1"]);
  await third.button("Reject").click();
  for (const tab of tabs) {
    await tab.turns(1);
    await shows(tab.log.locator(".note"), ["ann allowed bash", "ann rejected write"]);
    await shows(tab.approval, []);
    await shows(tab.sessions.getByText("Needs you"), []);
  }
});

test("a hidden tab calls for an answer, and the answer reaches the agent", async () => {
  const tab = await signIn();
  const { page } = tab;
  const notified = await page.evaluateHandle(() => {
    const calls: string[] = [];
    const Recorded = class {
      static permission = "granted";
      constructor(_: string, { body }: { body: string }) {
        calls.push(body);
      }
      close = () => calls.push("closed");
    };
    // Headless Chromium hides no tab and shows no notification.
    Object.assign(window, { Notification: Recorded });
    Object.defineProperty(document, "hidden", { value: true });
    return calls;
  });
  const options = [{ label: "Red" }, { label: "Blue", description: "The calm one" }];
  await tab.begin(script([use("ask_user_question", { questions: [{ id: "a", question: "Colour?", options }, { id: "b", question: "Name?" }] })]));
  await expect.poll(() => page.title()).toMatch(/^\(1\) /);
  await page.getByRole("radio", { name: "Blue" }).check();
  expect(await tab.button("Answer").isDisabled()).toBe(true);
  await accessible(page);
  await page.getByRole("group", { name: "Name?" }).getByRole("textbox").fill("Dobbin");
  await page.keyboard.press("Enter");
  await tab.turns(1);
  await tab.cards.locator("summary").click();
  await shows(tab.cards.locator(".output"), [expect.stringMatching(/Blue[^]*Dobbin/)]);
  await expect.poll(() => notified.jsonValue()).toEqual([expect.stringContaining("waiting"), "closed"]);
  expect(await page.title()).not.toMatch(/^\(/);
});

test("a subagent's approval is found from its parent, and its report comes back", async () => {
  const tab = await signIn();
  await tab.page.getByRole("combobox", { name: "Permission" }).selectOption("Ask first");
  await tab.begin(script([use("subagent", { description: "Scout", prompt: script([use("bash", { command: "true" })], [{ say: "All **clear**." }]) })]));
  await tab.page.getByRole("status").getByRole("link").click();
  await tab.button("Allow once").click();
  await shows(tab.replies, ["All clear."]);
  await tab.page.getByRole("link", { name: "Back to the parent session" }).click();
  await shows(tab.replies, ["Done."]);
  await tab.cards.locator("summary").click();
  await shows(tab.cards.locator("strong"), ["clear"]);
  await tab.openPanel("Subagents");
  await shows(tab.panel.locator(".clip"), ["Scout"]);
  await tab.sessions.getByRole("img", { name: "Subagent" }).waitFor();
});
