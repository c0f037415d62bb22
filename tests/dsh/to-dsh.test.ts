import { readFile } from "node:fs/promises";
import { expect, onTestFinished, test } from "vitest";
import { Gate, script, use } from "../browser/support/script";
import { endings, lastText, ofType, until } from "./support/api";
import { Dsh } from "./support/dsh";
import { IMAGE } from "./support/image";
import { Remuda } from "./support/remuda";

const bash = (command: string) => use("bash", { command, description: "Run it" });

/** A session with all that a log of Remuda's commonly holds. Its first turn is compacted. */
async function eventful(remuda: Remuda): Promise<string> {
  const sessionId = await remuda.create({});
  await remuda.turn(sessionId, script([{ think: "Hm." }, use("write", { file_path: "a.txt", content: "early\n" })], [{ words: 300 }]));
  await remuda.send("commands/execute", { agentId: sessionId, line: "/compact", submittedAttachments: [] });
  await remuda.until(sessionId, "compaction/end", 1);

  const tools = [bash("echo $((6 * 7))th"), use("edit", { file_path: "a.txt", old_string: "early", new_string: "late" }), use("read", { file_path: "missing.txt" })];
  const todos = use("todo_write", { todos: [{ content: "Go home", status: "in_progress" }] });
  await remuda.turn(sessionId, script([{ fail: 503, times: 1 }, ...tools, todos]), IMAGE, await remuda.attach(sessionId, "notes.txt", "attached words"));
  await remuda.turn(sessionId, script([use("subagent", { description: "Scout", prompt: script([bash("true")], [{ say: "All clear." }]) })]));

  await remuda.call("session/setPermission", { sessionId, permission: "ask" });
  await remuda.prompt(sessionId, script([bash("echo allowed"), bash("echo refused")]));
  for (const [index, outcome] of ["allowed-once", "rejected"].entries()) {
    const asked = ofType(await remuda.until(sessionId, "approval/asked", index + 1), "approval/asked");
    await remuda.call("session/approve", { sessionId, approvalId: asked[index]?.id, outcome });
  }
  const steps = ofType(await remuda.until(sessionId, "turn/end", 4), "step/start").length;

  await remuda.prompt(sessionId, script([{ say: "Half" }, new Gate().act]));
  await remuda.until(sessionId, "step/start", steps + 1);
  await remuda.call("session/cancel", { sessionId });
  await remuda.until(sessionId, "turn/end", 5);

  await remuda.prompt(sessionId, script([bash("echo unanswered")]));
  await remuda.until(sessionId, "approval/asked", 3);
  await remuda.call("session/cancel", { sessionId });
  await remuda.until(sessionId, "turn/end", 6);
  return sessionId;
}

test("dsh resumes a session that Remuda made, takes a turn, restarts and takes another", async () => {
  const [remuda, dsh] = [await Remuda.join(), await Dsh.make()];
  onTestFinished(() => dsh.clear());
  const sessionId = await eventful(remuda);
  const made = await remuda.events(sessionId);
  expect(endings(made)).toEqual(["completed", "completed", "completed", "completed", "aborted", "aborted"]);
  expect(ofType(made, "tool/result").filter(({ message }) => message?.isError)).toHaveLength(3);
  await remuda.command("export", sessionId, "--to-dsh", dsh.home, "--cwd", dsh.work);

  const api = await dsh.start();
  expect(await api.list()).toContainEqual(expect.objectContaining({ sessionId, cwd: dsh.work }));
  const first = await dsh.turn(api, sessionId, script([use("glob", { pattern: "*" })], [{ say: "First in dsh." }]));
  expect(first.slice(0, made.length)).toEqual(made);
  expect(ofType(first, "turn/end").at(-1)).toMatchObject({ reason: { kind: "completed" } });
  expect(lastText(first, "assistant/message")).toBe("First in dsh.");

  const told = dsh.model.requests[0] ?? "";
  for (const part of ["A scripted summary.", "42th", "missing.txt", '"media_type":"image/', '"All clear.']) expect(told).toContain(part);
  expect(told).not.toContain("w299");
  expect(await readFile(/\/[^" ]+\/notes\.txt/.exec(told)?.[0] ?? "", "utf8")).toBe("attached words");

  const childSessionId = ofType(made, "subagent/catalog")[0]?.childId ?? "";
  const child = await until(() => dsh.events(childSessionId), "turn/end", 1);
  const address = { kind: "subagent", parentSessionId: sessionId, childSessionId, mode: "continuable" };
  const shown = await api.call<{ records: unknown[] }>("session/page", { address, throughSeq: child.length - 1 });
  expect(shown.records).toHaveLength(child.length);

  const second = await dsh.turn(await dsh.start(), sessionId, script([{ say: "Second in dsh." }]));
  expect(endings(second).slice(6)).toEqual(["completed", "completed"]);
  expect(lastText(second, "assistant/message")).toBe("Second in dsh.");
  expect(dsh.model.requests.at(-1)).toContain('"text":"First in dsh."');
});
