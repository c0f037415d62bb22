import { expect, test } from "vitest";
import type { Row } from "../../generated/protocol";
import { FakeRemote } from "../../testing/fake-remote";
import { builtInRegistry } from "../nodes";
import { flattenLineage } from "./lineage";
import { RESIDENT_SESSIONS, SessionManager } from "./session-manager";

function row(sessionId: string, updatedAt: number, version = 1): Row {
  const projections = { kind: "cached", asOfSeq: 0, values: { title: `${sessionId}${version}` } };
  return { sessionId, updatedAt, version, agentAvailable: true, running: false, waiting: false, blank: false, pinned: false, archived: false, role: "owner", shared: false, projections };
}

function listing() {
  const remote = new FakeRemote();
  const manager = new SessionManager(remote, builtInRegistry());
  manager.list.watch();
  const index = remote.stream("session/index");
  index.item({ type: "ready" });
  const titles = () => manager.list.state.get().rows.map(({ projections }) => projections.values.title);
  return { remote, manager, list: manager.list, index, titles };
}

test("what the stream said while a page was on its way wins over the page", async () => {
  const { remote, index, titles } = listing();
  index.item({ type: "upsert", row: row("a", 9, 2) });
  index.item({ type: "upsert", row: row("new", 5) });
  index.item({ type: "remove", sessionId: "gone" });
  await remote.answer({ items: [row("gone", 3), row("b", 2), row("a", 1)] });
  expect(titles()).toEqual(["a2", "new1", "b1"]);
});

test("a reconnect lists every loaded page again and drops what went meanwhile", async () => {
  const { remote, list, index, titles } = listing();
  await remote.answer({ items: [row("a", 3)], nextCursor: "1" });
  void list.loadMore();
  expect(await remote.answer({ items: [row("b", 2)] })).toEqual(["session/list", { cursor: "1" }]);
  index.item({ type: "ready" });
  await remote.answer({ items: [row("c", 4)], nextCursor: "1" });
  await remote.answer({ items: [row("b", 2)] });
  expect(titles()).toEqual(["c1", "b1"]);
});

test("a list that has arrived stays ready through a failure", async () => {
  const { remote, list, index } = listing();
  expect(list.state.get().phase).toBe("pending");
  await remote.answer({ items: [] });
  index.item({ type: "ready" });
  await remote.answer(new Error("down"));
  expect(list.state.get()).toMatchObject({ phase: "ready", activity: "error" });
});

test("a session starts with its row's values, and only recent or held ones stay resident", async () => {
  const { remote, manager } = listing();
  await remote.answer({ items: [row("held", 1)] });
  const [held, idle] = [manager.get("held"), manager.get("idle")];
  held.hold();
  expect(held.projections.value("title").get()).toBe("held1");
  expect(manager.get("idle")).toBe(idle);
  for (let other = 0; other < RESIDENT_SESSIONS; other++) manager.get(String(other));
  expect([manager.get("held") === held, manager.get("idle") === idle]).toEqual([true, false]);
});

test("children follow their parent, and orphans and cycles are roots", () => {
  const rows = ["kid:top", "orphan:lost", "x:y", "top", "y:x", "tail:x", "grand:kid"].map((name) => {
    const [sessionId = "", parentSessionId] = name.split(":");
    return { sessionId, parentSessionId };
  });
  expect(flattenLineage(rows).map(({ row: { sessionId }, depth }) => `${depth}${sessionId}`)).toEqual(["0orphan", "0x", "1tail", "0top", "1kid", "2grand", "0y"]);
});
