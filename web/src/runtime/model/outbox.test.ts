import { expect, test, vi } from "vitest";
import type { Prompt } from "../../generated/protocol";
import { FakeRemote, settled } from "../../testing/fake-remote";
import { memoryShelf } from "../../testing/memory-shelf";
import { CallError } from "../call-error";
import { Shelf } from "../shelf";
import { Drafts } from "./drafts";
import { Outbox } from "./outbox";

const ACCEPTED = { accepted: true };
const said = (text: string) => ["session/prompt", { sessionId: "s", content: [{ text }] }];

function setUp(shelf = memoryShelf()) {
  const remote = new FakeRemote();
  return { remote, shelf, outbox: new Outbox(remote, shelf) };
}

test("a failed prompt is sent again with the same id after a reload, and before later ones", async () => {
  const before = setUp();
  before.outbox.send("s", "one", "queue");
  before.outbox.send("s", "two", "queue");
  const [, first] = await before.remote.answer(new CallError("network", ""));
  expect(before.remote.calls).toEqual([]);

  const { remote, outbox, shelf } = setUp(before.shelf);
  outbox.retry();
  expect(await remote.answer(ACCEPTED)).toMatchObject(["session/prompt", { requestId: (first as Prompt).requestId }]);
  expect(await remote.answer(ACCEPTED)).toMatchObject(said("two"));
  expect([outbox.prompts.get(), shelf.keys()]).toEqual([[], []]);
});

test("a refused prompt is kept and holds nothing up", async () => {
  const { remote, outbox } = setUp();
  outbox.send("s", "huge", "queue");
  outbox.send("s", "small", "queue");
  await remote.answer(new CallError("gateway/too-large", ""));
  expect(await remote.answer(ACCEPTED)).toMatchObject(said("small"));
  outbox.retry();
  expect([outbox.prompts.get(), remote.calls]).toMatchObject([[{ text: "huge" }], []]);
});

test("prompts from the start page share one new session, however often it is asked for", async () => {
  const { remote, outbox } = setUp();
  const created = vi.fn();
  outbox.onCreated(created);
  outbox.send(null, "one", "queue");
  const first = await remote.answer(new CallError("network", ""));
  outbox.send(null, "two", "queue");
  expect(await remote.answer({ sessionId: "s" })).toEqual(first);
  expect([await remote.answer(ACCEPTED), await remote.answer(ACCEPTED)]).toMatchObject([said("one"), said("two")]);
  expect(created).toHaveBeenCalledExactlyOnceWith("s");
});

test("a file is uploaded once, and its receipt outlives a reload", async () => {
  const before = setUp();
  const enclosures = ["a", "b"].map((name) => ({ kind: "file" as const, id: name, name, file: new File([], name) }));
  before.outbox.send("s", "", "queue", { enclosures: enclosures.slice(0, 1) });
  before.outbox.send("s", "late", "queue", { enclosures: enclosures.slice(1) });
  expect(await before.remote.answer({ ok: true, value: { receiptId: "r" } })).toEqual(["POST", "api/session/uploadFileBinary?sessionId=s&name=a"]);
  await before.remote.answer(new CallError("network", ""));

  const { remote, outbox } = setUp(before.shelf);
  outbox.retry();
  await settled();
  expect(await remote.answer(ACCEPTED)).toMatchObject(["session/prompt", { content: [{ type: "file", receiptId: "r" }] }]);
  // The second file went with the page, and its prompt must not go without it.
  expect([outbox.prompts.get(), remote.calls]).toMatchObject([[{ text: "late", error: { code: "file-lost" } }], []]);
});

test("a draft notifies at once, and works where storage is forbidden", () => {
  const forbidden = () => {
    throw new Error("forbidden");
  };
  const [drafts, listener] = [new Drafts(new Shelf(forbidden)), vi.fn()];
  drafts.text("s").subscribe(listener);
  drafts.set("s", "typed");
  expect([listener.mock.calls.length, drafts.text("s").get()]).toEqual([1, "typed"]);
});
