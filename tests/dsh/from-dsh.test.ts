import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Gate, script, use } from "../browser/support/script";
import { endings, lastText, type Logged, ofType, until } from "./support/api";
import { Dsh } from "./support/dsh";
import { IMAGE } from "./support/image";
import { Remuda } from "./support/remuda";

let origin: Dsh;
let original: string;
let made: Logged[];
let childId: string;

const zip = () => join(origin.work, "export.zip");

beforeAll(async () => {
  origin = await Dsh.make();
  const api = await origin.start();
  original = await api.create({ cwd: origin.work });
  const file = await api.attach(original, "notes.txt", "attached words");
  await origin.turn(api, original, script([{ think: "Hm." }, use("write", { file_path: "a.txt", content: "one\n" })], [{ say: "Made in dsh." }]), IMAGE, file);
  const gate = new Gate();
  const scout = use("subagent", { description: "Scout", prompt: script([gate.act, { say: "All clear." }]) });
  childId = ofType(await origin.turn(api, original, script([scout])), "subagent/catalog")[0]?.childId ?? "";
  await gate.open();
  // The subagent works in the background, and its report wakes the parent for a third turn.
  await until(() => origin.events(original), "turn/end", 3);
  const exported = await api.fetch(`session.export?sessionId=${original}&includeDescendants=true`);
  await writeFile(zip(), Buffer.from(await exported.arrayBuffer()));
  await origin.stop();
  made = await origin.events(original);
});

afterAll(() => origin.clear());

test.for([
  ["home directory", () => origin.home],
  ["export", zip],
] as const)("a session comes from dsh's %s, takes a turn, and goes back", async ([, source]) => {
  const remuda = await Remuda.join();
  const { sessionId, warnings } = await remuda.import(source());
  expect(warnings).toEqual([]);
  expect((await remuda.events(sessionId)).slice(0, made.length)).toEqual(made);
  expect(await remuda.import(source())).toEqual({ sessionId, warnings });

  const [image, file] = new Set(JSON.stringify(made).match(/(?<="attachmentId":"sha256:)\w+/g));
  expect(await remuda.call("session/attachment", { sessionId, attachmentId: `sha256:${String(image)}` })).toMatchObject({ data: IMAGE.data });
  const moved = await remuda.turn(sessionId, script([use("bash", { command: `cat /blobs/${String(file)}`, description: "Read it" })], [{ say: "Now in Remuda." }]));
  expect(lastText(moved, "tool/result")).toContain("attached words");
  expect(lastText(moved, "assistant/message")).toBe("Now in Remuda.");

  const dsh = await Dsh.make();
  onTestFinished(() => dsh.clear());
  await remuda.command("export", sessionId, "--to-dsh", dsh.home, "--cwd", dsh.work);
  expect(lastText(await dsh.events(childId), "assistant/message")).toBe("All clear.");
  const back = await dsh.turn(await dsh.start(), original, script([{ say: "Home again." }]));
  expect(back.slice(0, moved.length)).toEqual(moved);
  expect(endings(back)).toEqual(Array(5).fill("completed"));
  expect(lastText(back, "assistant/message")).toBe("Home again.");
  for (const part of ['"text":"Made in dsh."', '"text":"Now in Remuda."', '"media_type":"image/']) expect(dsh.model.requests[0]).toContain(part);
});
