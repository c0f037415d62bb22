import { expect, test } from "vitest";
import { call, signIn } from "./support/browser";
import { Gate, script, words } from "./support/script";
import { shows } from "./support/tab";

test("a prompt typed in one tab streams in two", async () => {
  const [first, gate] = [await signIn(), new Gate()];
  await first.begin(script([{ say: "Ready." }]));
  const second = await first.twin();
  await shows(second.replies, ["Ready."]);

  await first.send(script([{ say: "Half" }, gate.act, { say: " and whole." }]));
  for (const tab of [first, second]) {
    await shows(tab.replies, ["Ready.", "Half"]);
    await tab.sessions.getByRole("img", { name: "Running" }).waitFor();
  }
  await gate.open();
  for (const tab of [first, second]) {
    await shows(tab.replies, ["Ready.", "Half and whole."]);
    await tab.sessions.getByRole("img", { name: "Running" }).waitFor({ state: "detached" });
  }
});

test("a reload in mid-reply continues it with no text lost or doubled", async () => {
  const [tab, gate] = [await signIn(), new Gate()];
  await tab.begin(script([{ words: 300, perSecond: 60 }, gate.act, { say: "end" }]));
  await tab.replies.getByText("w10 ").waitFor();
  await tab.page.reload();
  // The gate is still shut, so this text is the baseline plus live chunks, and not the logged message.
  await shows(tab.replies, [words(300)]);
  await gate.open();
  await tab.idle();
  await shows(tab.replies, [`${words(300)} end`]);
});

test("a tab that was offline says so, and catches up in mid-reply", async () => {
  const [tab, away, back] = [await signIn(), new Gate(), new Gate()];
  await tab.begin(script([{ say: "one" }, away.act, { say: " two" }, back.act, { say: " three" }]));
  await shows(tab.replies, ["one"]);
  await tab.page.context().setOffline(true);
  await tab.page.getByText("Offline.").waitFor();
  await away.open();
  await tab.page.context().setOffline(false);
  await shows(tab.replies, ["one two"]);
  await back.open();
  await shows(tab.replies, ["one two three"]);
  await shows(tab.page.getByText("Offline."), []);
});

test("reasoning that was unfolded stays so when the reply settles", async () => {
  const [tab, gate] = [await signIn(), new Gate()];
  await tab.begin(script([{ think: "Let me see." }, gate.act, { say: "Seen." }]));
  await tab.log.getByText("Thinking…").click();
  await gate.open();
  await shows(tab.replies, ["Seen."]);
  await tab.idle();
  await shows(tab.log.locator("details[open] .disclosed"), ["Let me see."]);
});

test("a retry counts down, and a failed turn is shown", async () => {
  const [tab, gate] = [await signIn(), new Gate()];
  await tab.page.clock.setFixedTime(Date.now());
  await tab.begin(script([{ fail: 429, times: 1, retryAfter: 2 }, gate.act, { say: "At last." }]));
  await tab.log.getByText("in 2 s, because").waitFor();
  const { records } = await call<{ records: { event: { type: string; time: number } }[] }>(tab, "session/page", { address: { kind: "session", sessionId: tab.sessionId } });
  await tab.page.clock.setFixedTime((records.find(({ event }) => event.type === "model/retry")?.event.time ?? 0) + 1500);
  await tab.log.getByText("in 1 s, because").waitFor();
  await gate.open();
  await shows(tab.replies, ["At last."]);
  await shows(tab.log.locator(".note"), [expect.stringMatching(/^Retry 1 of \d+, because/)]);
  await tab.send(script([{ fail: 401 }]));
  await shows(tab.log.locator(".danger"), [expect.stringContaining("refused the key")]);
});

test("markup, NUL and emoji stay text", async () => {
  const tab = await signIn();
  const odd = '<img src="x" onerror="alert(1)"> <b>a\0b</b> 🐎👩‍👩‍👧';
  await tab.begin(script([{ say: `Say ${odd} **bold** ![cat](http://127.0.0.1/cat.png)` }]));
  await tab.send(odd);
  await tab.turns(2);
  for (const reload of [false, true]) {
    if (reload) await tab.page.reload();
    await shows(tab.replies.first(), [`Say ${odd} bold [Image: cat]`]);
    await shows(tab.prompts.last(), [odd]);
    await shows(tab.replies.first().locator("strong"), ["bold"]);
    expect(await tab.page.locator("b, img:not(.logo)").count()).toBe(0);
  }
});

test("code is highlighted and math is set, and neither is fetched before it is needed", async () => {
  const tab = await signIn();
  const fetched: string[] = [];
  tab.page.context().on("request", (request) => fetched.push(...(/highlight|typeset(?=.*js$)/.exec(request.url()) ?? [])));
  await tab.page.reload();
  await tab.begin(script([{ say: "| a |\n|---|\n| b |" }]));
  await shows(tab.replies.getByRole("cell"), ["b"]);
  expect(fetched).toEqual([]);
  await tab.send(script([{ say: "$$\\frac{1}{2}$$\n\n$\\broken{$ and $\\href{https://example.com}{x}$\n\n```rust\nfn main() {}\n```" }]));
  await shows(tab.replies.locator("math mfrac mn"), ["1", "2"]);
  await shows(tab.replies.locator(".hljs-keyword"), ["fn"]);
  await tab.replies.getByText("\\broken{").waitFor();
  expect([fetched.sort(), await tab.replies.locator("[href]").count()]).toEqual([["highlight", "typeset"], 0]);
});
