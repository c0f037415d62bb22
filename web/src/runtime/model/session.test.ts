import { expect, test } from "vitest";
import type { AttemptOutcome, FollowItem, LiveFrame, SessionEvent, Snapshot } from "../../generated/protocol";
import { nodesOf } from "../../testing/bench";
import { FakeRemote } from "../../testing/fake-remote";
import { Log, text } from "../../testing/log";
import { ManualScheduler } from "../../testing/manual-scheduler";
import { CallError } from "../call-error";
import { builtInRegistry } from "../nodes";
import { Session } from "./session";

const ATTEMPT = { attemptId: "a1", turn: 1, step: 1, startedAfterSeq: 2 };
const records = (events: SessionEvent[]) => events.map((event) => ({ event }));

function open(events: SessionEvent[], more: Partial<Snapshot> = {}) {
  const remote = new FakeRemote();
  const session = new Session("s", remote, builtInRegistry(), new ManualScheduler());
  const release = session.hold();
  const send = (item: FollowItem) => remote.stream("session/follow").item(item);
  let revision = 0;
  const frame = (live: object) => send({ type: "assistant-stream", frame: { revision: ++revision, attemptId: "a1", ...live } as LiveFrame });
  const tab = {
    remote,
    session,
    release,
    frame,
    snapshot(all: SessionEvent[], rest: Partial<Snapshot>) {
      revision = 0;
      const header = { version: 4, id: "s", createdAt: 0, isSeeded: false, delegationDepth: 0 };
      const cursor = all.at(-1)?.seq ?? -1;
      send({ type: "snapshot", header, cursor, projections: { asOfSeq: cursor, values: {} }, records: records(all), hasMore: false, ...rest });
    },
    event: (event: SessionEvent) => send({ type: "event", event }),
    say: (index: number, delta: string) => frame({ type: "chunk", index, time: 0, chunk: { type: "text-delta", index: 0, text: delta } }),
    end: (index: number, outcome: AttemptOutcome) => frame({ type: "end", index, outcome }),
    nodes() {
      session.conversation.flush();
      expect(session.fault.get()).toBeUndefined();
      return nodesOf(session.conversation);
    },
    reply: () => tab.nodes().find(({ kind }) => kind === "assistant"),
  };
  tab.snapshot(events, more);
  return tab;
}

/** A tab in which the reply has got as far as "ab". */
function replying() {
  const log = new Log().turn().user("hi");
  const tab = open(log.events);
  tab.frame({ type: "start", ...ATTEMPT });
  tab.say(0, "a");
  tab.event(log.add("session/title", { title: "hi" }).last);
  tab.say(1, "b");
  return { log, tab };
}

test("a logged reply is held back until its attempt ends, and the finished view is that of a replay", () => {
  const { log, tab } = replying();
  const key = tab.reply()?.key;
  tab.event(log.reply([text("ab")]).last);
  expect(tab.reply()?.data).toEqual({ blocks: [text("ab")], status: "streaming" });
  tab.end(2, { kind: "committed", eventType: "assistant/message", seq: log.seq });
  expect(tab.reply()).toMatchObject({ key, data: { status: "complete" } });
  for (const event of log.end().events.slice(-2)) tab.event(event);
  expect(tab.nodes()).toEqual(open(log.events).nodes());
  expect(tab.session.window.turnOpen.get()).toBe(false);
});

test("an interrupted reply replaces its transient rows at once", () => {
  const { log, tab } = replying();
  tab.event(log.reply([text("a")], true).last);
  tab.end(2, { kind: "committed", eventType: "assistant/message", seq: log.seq });
  expect(tab.reply()).toMatchObject({ anchorSeq: log.seq, data: { blocks: [text("a")], status: "interrupted" } });
});

test.each(["abandoned", "failed"])("an attempt that is %s vanishes, and the next one starts clean", (how) => {
  const { log, tab } = replying();
  if (how === "failed") tab.event(log.add("assistant/attempt", { ...log.at, stream: [] }).last);
  tab.end(2, how === "failed" ? { kind: "committed", eventType: "assistant/attempt", seq: log.seq } : { kind: "abandoned" });
  expect(tab.reply()).toBeUndefined();
  tab.frame({ type: "start", ...ATTEMPT, startedAfterSeq: log.seq });
  tab.say(0, "x");
  expect(tab.reply()?.data).toMatchObject({ blocks: [text("x")] });
});

test.each([true, false])("a reconnect in mid-reply (resumed: %s) gives the same nodes and goes on", (resumed) => {
  const { log, tab } = replying();
  const before = tab.nodes();
  expect(tab.remote.stream("session/follow").args().afterSeq).toBe(log.seq);
  const stream = [{ type: "text-chunks" as const, time0: 0, index: 0, dt: [1], texts: ["a", "b"] }];
  const assistantStream = { revision: 0, activeAttempt: { ...ATTEMPT, nextIndex: 2, stream } };
  tab.snapshot(resumed ? [] : log.events, { cursor: log.seq, resumed, assistantStream });
  expect(tab.nodes()).toEqual(before);
  tab.say(2, "c");
  expect(tab.reply()?.data).toMatchObject({ blocks: [text("abc")] });
});

test("a gap in seq, revision or index is reported", () => {
  const { log, tab } = replying();
  expect(tab.event({ ...log.last, seq: log.seq + 2 })).toBe("gap");
  expect(replying().tab.frame({ type: "end", revision: 9, index: 2, outcome: { kind: "abandoned" } })).toBe("gap");
  expect(replying().tab.say(3, "d")).toBe("gap");
  expect(replying().tab.say(2, "c")).toBeUndefined();
});

test("events that come while a page loads are stitched in, and overlap is dropped", async () => {
  const log = new Log().turn().user("one").end().turn().user("two");
  const tab = open(log.events.slice(5), { hasMore: true });
  void tab.session.loadOlder();
  void tab.session.loadOlder();
  tab.event(log.reply([text("live")]).last);
  const [, asked] = await tab.remote.answer({ records: records(log.events.slice(0, 8)), hasMore: false });
  expect([asked, tab.remote.calls]).toMatchObject([{ beforeSeq: 5, throughSeq: 7 }, []]);
  expect(tab.nodes()).toEqual(open(log.events).nodes());
});

test("a page for a window that has since been replaced is dropped", async () => {
  const log = new Log().turn().user("one").end().turn().user("two").end().turn().user("three");
  const tab = open(log.events.slice(5, 8), { hasMore: true });
  void tab.session.loadOlder();
  tab.snapshot(log.events.slice(10), { hasMore: true });
  await tab.remote.answer({ records: records(log.events.slice(0, 5)), hasMore: false });
  expect([tab.session.window.oldestSeq, tab.session.window.hasMore.get()]).toEqual([10, true]);
});

test("an older queue frame loses to a newer one", () => {
  const { remote, session } = open([]);
  for (const seq of [5, 4]) remote.stream("session/state").item({ type: "session/queue", sessionId: "s", seq, paused: seq === 5, items: [] });
  expect(session.queue.get().paused).toBe(true);
});

test("streams close when the session is released or lost", () => {
  const [released, missing] = [open([]), open([])];
  released.release();
  missing.remote.stream("session/follow").failed(new CallError("session/not-found", ""));
  expect([released.remote.watchers.size, missing.remote.watchers.size, missing.session.status.get().phase]).toEqual([0, 0, "lost"]);
});
