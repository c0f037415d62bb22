import type { Request } from "playwright-core";
import { expect, test } from "vitest";
import { call, newLink, prompt, signIn, visit } from "../support/browser";
import { Gate, script, words } from "../support/script";
import { median, report } from "./report";
import { traceTasks } from "./tasks";

const TOKENS = 20_000;
const PER_SECOND = 200;
const SECTION = `## A section\n\nSome **bold** text, a \`name\`, a [link](https://example.com) and $x^2$ in ${words(40)}.\n\n- ${words(8)}\n- ${words(8)}\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n\`\`\`ts\n${"const total = add(1, 2); // sum\n".repeat(6)}\`\`\`\n\n`;

/** The scripted model sends one token for each word. */
const fill = (unit: string) => unit.repeat(Math.ceil(TOKENS / (unit.split(" ").length - 1)));

test("first load", async () => {
  const tab = await visit("about:blank");
  const requests: Request[] = [];
  tab.page.on("requestfinished", (request) => requests.push(request));
  await tab.page.goto(await newLink(), { waitUntil: "networkidle" });
  await tab.box.waitFor();
  const sizes = await Promise.all(requests.map((request) => request.sizes()));
  const bytes = sizes.reduce((sum, { responseBodySize, responseHeadersSize }) => sum + responseBodySize + responseHeadersSize, 0);
  report("The first load, on the wire", `${(bytes / 1000).toFixed(0)} KB in ${requests.length} requests`);
});

test.each([
  ["mixed Markdown", fill(SECTION)],
  ["one paragraph", fill("The *quick* brown fox jumps over the `lazy` dog. ")],
  ["one code block", `\`\`\`ts\n${fill("const total = add(1, 2); // the sum\n")}\`\`\``],
  ["one list", fill("- The **quick** brown fox jumps over the lazy dog\n")],
])("a long reply of %s", async (shape, say) => {
  const [tab, gate] = [await signIn(), new Gate()];
  await tab.begin(script([gate.act, { say, perSecond: PER_SECOND }]));
  const stop = await traceTasks(tab.page);
  const start = Date.now();
  await gate.open();
  // A locator would search the page in every frame, on the thread that is being measured.
  await tab.page.waitForFunction(() => document.getElementsByClassName("turn-actions").length > 0, undefined, { polling: 1000, timeout: 300_000 });
  const what = `${TOKENS} tokens of ${shape}, in ${((Date.now() - start) / 1000).toFixed(0)} s`;
  const tasks = await stop();
  const summary = (times: number[]) => `${times.filter((ms) => ms > 50).length} over 50 ms, the longest ${times.reduce((a, b) => Math.max(a, b)).toFixed(0)} ms`;
  report(what, `tasks by the clock: ${summary(tasks.map(({ wall }) => wall))}; by CPU time: ${summary(tasks.map(({ cpu }) => cpu))}`);
});

test("a long session", async () => {
  const tab = await signIn();
  const { sessionId } = await call<{ sessionId: string }>(tab, "session/create", {});
  const idle = () => expect.poll(async () => tab.sessions.getByRole("img", { name: "Running" }).count(), { timeout: 120_000 }).toBe(0);
  // Steering messages enter the log together, which is far quicker than 5,000 turns. The newest 100 messages are whole turns.
  for (let batch = 0; batch < 40; batch++) {
    const gate = new Gate();
    await prompt(tab, sessionId, script([gate.act, { say: "Go on." }]));
    for (let sent = 0; sent < 250; sent += 25) await Promise.all(Array.from({ length: 25 }, () => prompt(tab, sessionId, script([{ say: "Noted." }]), "steer")));
    await gate.open();
    await idle();
  }
  for (let turn = 0; turn < 50; turn++) await prompt(tab, sessionId, script([{ say: `${SECTION}End of ${turn}.` }]));
  await tab.sessions.getByRole("link").click();
  await tab.replies.getByText("End of 49.").waitFor({ timeout: 120_000 });
  await tab.idle();

  const times: number[] = [];
  for (let round = 0; round < 9; round++) {
    await tab.page.goto(new URL(tab.page.url()).origin, { waitUntil: "networkidle" });
    await tab.page.reload({ waitUntil: "networkidle" });
    times.push(await tab.sessions.getByRole("link").evaluate(timeToShow));
  }
  report("A session of 10,000 messages, from click to paint", `${median(times).toFixed(0)} ms, at worst ${Math.max(...times).toFixed(0)} ms`);
});

/** Runs in the page. A timer that is set in a frame fires when that frame has been painted. */
async function timeToShow(link: HTMLElement): Promise<number> {
  const start = performance.now();
  link.click();
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(".reply"));
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - start;
}
