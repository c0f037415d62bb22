import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { ownYard } from "../browser/support/browser";
import { Gate, script, untilFile, use, words } from "../browser/support/script";
import { modelFlags, node, up } from "../browser/support/server";
import { shows } from "../browser/support/tab";
import { lastText, ofType } from "./support/api";
import { DshPage } from "./support/page";
import { Remuda } from "./support/remuda";

const bash = (command: string) => use("bash", { command, description: "Work it out" });

/** The log of the person's one session. */
async function logOf(remuda: Remuda) {
  return remuda.events((await remuda.list())[0]?.sessionId ?? "");
}

test("it chats, streams, and reloads in mid-reply", async () => {
  const [tab, early, late] = [await DshPage.open(await Remuda.join()), new Gate(), new Gate()];
  await tab.send(script([{ say: "Hello **there**." }]));
  await tab.turns(1);
  await tab.send(script([{ say: "Before. " }, early.act, { words: 30, perSecond: 100 }, late.act, { say: "end" }]));
  await shows(tab.replies, ["Hello there.", "Before."]);

  await tab.page.reload();
  await shows(tab.replies, ["Hello there.", "Before."]);
  await early.open();
  await shows(tab.replies, ["Hello there.", `Before. ${words(30)}`]);
  await late.open();
  await tab.turns(2);
  await shows(tab.replies, ["Hello there.", `Before. ${words(30)} end`]);
});

test("it shows tool cards, to-dos and a subagent", async () => {
  const tab = await DshPage.open(await Remuda.join());
  await tab.send(
    script([
      use("write", { file_path: "a.txt", content: "one\n" }),
      bash("echo $((6 * 7))th"),
      use("edit", { file_path: "a.txt", old_string: "one", new_string: "two" }),
      use("grep", { pattern: "two" }),
      use("read", { file_path: "missing.txt" }),
      use("todo_write", { todos: [{ content: "Go on", status: "pending" }] }),
      use("subagent", { description: "Scout", prompt: script([{ say: "All clear." }]) }),
    ]),
  );
  await tab.button(/^Completed in/).click();
  await tab.button(/ran commands/).click();
  await tab.button(/^Write a\.txt.* \+1 -0/).waitFor();
  await tab.button(/^Edit a\.txt.* \+1 -1/).waitFor();
  await tab.button(/^Read missing\.txt: there is no such file/).waitFor();
  await tab.button("Bash Work it out").click();
  await tab.text("42th").waitFor();
  await tab.button("Grep two").click();
  await tab.text("1 matches · 1 files").waitFor();
  await tab.button("To-dos 1 pending").waitFor();

  await tab.button("1 subagent").click();
  await tab.page.getByRole("treeitem", { name: /^Scout/ }).click();
  await shows(tab.replies, ["All clear."]);
});

test("it edits the queue, before and after a reload", async () => {
  const [tab, gate] = [await DshPage.open(await Remuda.join()), new Gate()];
  const say = (text: string) => script([{ say: text }]);
  const edit = async (index: number, text: string) => {
    await tab.button("Edit queued message", tab.queued.nth(index)).click();
    await tab.page.getByRole("textbox", { name: "Edit queued message" }).fill(text);
    await tab.button("Save queued message").click();
  };
  await tab.send(script([{ say: "Busy." }, gate.act]));
  await shows(tab.replies, ["Busy."]);
  for (const text of ["a", "b", "c"]) await tab.send(say(text));
  await tab.button("3 queued messages").click();
  await edit(0, say("First."));
  await shows(tab.queued, ["First.", "b", "c"].map(say));

  await tab.page.reload();
  await tab.button("3 queued messages").click();
  await edit(2, say("Last."));
  await shows(tab.queued, ["First.", "b", "Last."].map(say));
  await tab.button("Remove queued message", tab.queued.nth(1)).click();
  await shows(tab.queued, ["First.", "Last."].map(say));
  await gate.open();
  await shows(tab.replies, ["Busy.", "First.", "Last."]);
  await shows(tab.queued, []);
});

test("it answers approvals, one of them after a reload", async () => {
  const remuda = await Remuda.join();
  const tab = await DshPage.open(remuda);
  await tab.button("Access mode").click();
  await tab.page.getByRole("menuitem", { name: "Ask" }).click();
  await tab.button("Access mode, current: Ask").waitFor();
  await tab.send(script([bash("echo unwanted")], [bash("echo $((6 * 7))th")]));
  const asked = (command: string) => tab.page.getByRole("group", { name: "Approval details" }).getByText(command).waitFor();
  await asked("echo unwanted");
  await tab.button("Reject").click();
  await asked("6 * 7");
  await tab.page.reload();
  await tab.button("Allow once").click();
  await tab.turns(1);
  const log = await logOf(remuda);
  expect(ofType(log, "approval/decided")).toMatchObject([{ outcome: "rejected" }, { outcome: "allowed-once" }]);
  expect(lastText(log, "tool/result")).toContain("42th");
});

test("it answers a question, and dismisses another", async () => {
  const remuda = await Remuda.join();
  const tab = await DshPage.open(remuda);
  const ask = script([use("ask_user_question", { questions: [{ id: "a", question: "Colour?", options: [{ label: "Red" }, { label: "Blue" }] }] })]);
  await tab.send(ask);
  await tab.page.getByRole("radio", { name: "Blue" }).click();
  await tab.button("Submit").click();
  await tab.turns(1);
  expect(lastText(await logOf(remuda), "tool/result")).toContain('"selected":["Blue"]');

  await tab.send(ask);
  await tab.button("Dismiss all questions").click();
  await tab.turns(2);
  expect(lastText(await logOf(remuda), "tool/result")).toBe('{"answers":[]}');
});

test("it lists a background job with its output", async () => {
  const tab = await DshPage.open(await Remuda.join());
  await tab.send(script([use("bash", { command: `echo $((6 * 7))th; ${untilFile("never")}`, description: "Wait", run_in_background: true })]));
  await tab.button("1 background job running").click();
  await tab.button("Show live output").click();
  await tab.page.getByRole("list", { name: "Background jobs" }).getByText("42th").waitFor();
});

test("it attaches a file", async () => {
  const remuda = await Remuda.join();
  const tab = await DshPage.open(remuda);
  await tab.page.locator("input[type=file]").first().setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("attached words") });
  await tab.send("See the notes.");
  const sessionId = (await remuda.list())[0]?.sessionId ?? "";
  const id = /"attachmentId":"([^"]+)"/.exec(JSON.stringify(await remuda.until(sessionId, "user/message", 1)))?.[1] ?? "";
  expect(await (await remuda.fetch(`session.blob?sessionId=${sessionId}&id=${id}`)).text()).toBe("attached words");
});

test("it pins and archives a session", async () => {
  const remuda = await Remuda.join();
  const tab = await DshPage.open(remuda);
  await tab.send(script([{ say: "Keep." }]));
  await tab.turns(1);
  const [made] = await remuda.list();
  const listed = async () => (await remuda.list()).find(({ sessionId }) => sessionId === made?.sessionId);
  const row = tab.page.getByRole("treeitem", { name: /Keep/ });
  const press = (name: RegExp) => row.hover().then(() => tab.button(name, row).click());
  await press(/^Pin session/);
  await expect.poll(listed).toMatchObject({ pinned: true });
  await press(/^Unpin session/);
  await expect.poll(listed).toMatchObject({ pinned: false });
  await press(/^Archive session/);
  await row.waitFor({ state: "detached" });
  expect(await listed()).toBeUndefined();
});

test("it lives through a host's kill -9 in mid-reply", async () => {
  const [yard, model] = [await ownYard(), modelFlags(inject("server").modelUrl)];
  const site = await up(yard, ...model);
  const doomed = await node(yard, "host", site.config, "--data", join(yard.directory, "host"), "--listen", "127.0.0.1:0", ...model);
  const [remuda, gate] = [await Remuda.join(site), new Gate()];
  const tab = await DshPage.open(remuda);
  const owns = async () => /^remuda_turns_running [1-9]/m.test(await (await fetch(`http://${doomed.ops}/metrics`)).text());
  for (let tries = 1; ; tries++) {
    await tab.send(script([{ say: "Half" }, gate.act, { say: " and whole." }]));
    await shows(tab.replies, ["Half"]);
    if (await owns()) break;
    expect(tries, "sessions that all went to the other host").toBeLessThan(20);
    await tab.button("New session").last().click();
    await tab.button("Choose workspace").waitFor();
  }

  await doomed.process.stop("SIGKILL");
  await gate.open();
  await tab.button(/^Completed in/).waitFor({ timeout: 60_000 });
  await shows(tab.replies, ["Half and whole."]);
  expect(ofType(await logOf(remuda), "turn/recovered")).toHaveLength(1);
  await tab.send(script([{ say: "And on." }]));
  await shows(tab.replies, ["Half and whole.", "And on."]);
});
