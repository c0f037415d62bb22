import { describe, expect, test, vi } from "vitest";
import { Bench, nodesOf } from "../../testing/bench";
import { Log } from "../../testing/log";
import { job, tally } from "../../testing/probes";
import { BUILT_IN, builtInRegistry } from "../nodes";
import { Assembler } from "./assembler";
import { contextKey, type Definition, type Reader } from "./definition";
import { Registry } from "./registry";

const jobLog = (...acts: string[]) => acts.reduce((log, act) => log.add(`x-job/${act.slice(0, -2)}`, { id: act.at(-1) }), new Log());
const data = (bench: Bench) => bench.nodes().map((node) => node.data);

describe("errors", () => {
  test.each<[string, Partial<Definition>, string[], RegExp]>([
    ["a second start", {}, ["start a", "start a"], /starts twice/],
    ["an update older than its start", {}, ["tick a", "start a"], /older than its start/],
    ["a start that gives no state", { start: () => undefined }, ["start a"], /start of "a" returned undefined/],
    ["an update that gives no state", { update: () => undefined }, ["start a", "tick a"], /update of "a" returned undefined/],
  ])("%s", (_, change, acts, error) => {
    expect(() => new Bench([{ ...(job as Definition), ...change }]).load(jobLog(...acts).events)).toThrow(error);
  });

  test("an older page with an update for a loaded start", () => {
    const { events } = jobLog("tick a", "start a");
    expect(() => new Bench([job]).load(events.slice(1), true).prepend(events.slice(0, 1), false)).toThrow(/older than its start/);
  });

  test("a kind that is registered twice", () => {
    expect(() => new Registry([job, job])).toThrow(/registered twice/);
  });

  test("a published node that turns null", () => {
    const fickle: typeof job = { ...job, buildViewNode: ({ state }) => (state?.ticks === 0 ? { data: state } : null) };
    const log = jobLog("start a");
    const bench = new Bench([fickle]).load(log.events);
    bench.append(log.add("x-job/tick", { id: "a" }).last);
    expect(() => bench.flush()).toThrow(/turned null/);
  });

  test("a reader that is kept beyond start", () => {
    let kept: Reader | undefined;
    new Bench([{ ...job, start: (_, reader) => (kept = reader), buildLocationData: undefined }]).load(jobLog("start a").events);
    expect(() => kept?.previous("job")).toThrow(/start only/);
  });

  test("with a handler, the other nodes go on", () => {
    const onError = vi.fn();
    const assembler = new Assembler(new Registry([job]), { onError });
    assembler.replace(jobLog("start a", "start a", "start b").events, false);
    assembler.flush();
    expect(onError).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ kind: "job" }));
    expect(nodesOf(assembler).map(({ anchorSeq }) => anchorSeq)).toEqual([0, 2]);
  });
});

test("a miss is provisional until the last page, even an empty one", () => {
  const bench = new Bench([job]).load(jobLog("start a").events, true);
  expect(data(bench)).toEqual([{ ticks: 0, before: "unknown" }]);
  bench.prepend([], false);
  expect(data(bench)).toEqual([{ ticks: 0, before: "none" }]);
});

test("a change of a predecessor replays the whole chain behind it", () => {
  const log = jobLog("start a", "start b", "start c");
  const bench = new Bench([job]).load(log.events);
  bench.append(log.add("x-job/tick", { id: "a" }).last);
  expect(data(bench).slice(1)).toEqual([{ ticks: 0, before: 402 }, { ticks: 0, before: 403 }]);
});

test("a location is unresolved until its step is loaded, and closes with it", () => {
  const log = new Log().turn().user("hi");
  const bench = new Bench(BUILT_IN).load(log.events.slice(2), true);
  const location = () => bench.nodes()[0]?.location;
  expect(location()).toMatchObject({ kind: "unresolved", status: "unknown" });
  bench.prepend(log.events.slice(0, 2), false);
  expect(location()).toMatchObject({ kind: "step", turn: 1, step: 1, status: "open" });
  for (const event of log.end().events.slice(3)) bench.append(event);
  expect(location()).toMatchObject({ kind: "step", status: "closed" });
});

test("turn data is built from the step data of the same publication", () => {
  const log = new Log().turn().add("x-job/start", { id: "a" }).step().add("x-job/start", { id: "b" }).end();
  const bench = new Bench([tally, job]).load(log.events);
  bench.append(log.add("x-job/tick", { id: "b" }).last);
  bench.flush();
  expect(bench.locationData.get("tally", 1)).toEqual([0, 1]);
});

test("a change of data repaints its node once per frame and leaves the order alone", () => {
  const log = jobLog("start a", "tick a", "tick a", "tick a");
  const bench = new Bench([job]).load(log.events);
  const { chat } = bench.views;
  const [order, repaint, reorder] = [chat.order.get(), vi.fn(), vi.fn()];
  chat.node(contextKey("job", "a")).subscribe(repaint);
  chat.order.subscribe(reorder);
  for (let tick = 0; tick < 5; tick++) bench.append(log.add("x-job/tick", { id: "a" }).last);
  bench.clock.runFrame();
  expect([repaint.mock.calls.length, reorder.mock.calls.length]).toEqual([1, 0]);
  expect(chat.order.get()).toBe(order);
  expect(data(bench)).toEqual([{ ticks: 8, before: "none" }]);
});

test("the most urgent publication wins, and none waits for another", () => {
  const log = jobLog("start a");
  const bench = new Bench([{ ...job, publication: ({ role }) => (role === "start" ? "immediate" : "none") }]).load(log.events);
  bench.append(log.add("x-job/tick", { id: "a" }).last);
  bench.clock.runFrame();
  expect(nodesOf(bench)).toMatchObject([{ data: { ticks: 0 } }]);
  bench.append(log.add("x-job/start", { id: "b" }).last);
  bench.clock.runMicrotasks();
  expect(nodesOf(bench)).toMatchObject([{ data: { ticks: 1 } }, { data: { ticks: 0 } }]);
});

test("an append runs as much definition code in a large window as in a small one", () => {
  const work = (turns: number) => {
    const log = new Log();
    for (let turn = 0; turn < turns; turn++) log.turn().user("hi").call("c").result("c").end();
    let calls = 0;
    const counted = BUILT_IN.map((definition) => new Proxy(definition, { get: (...args) => (calls++, Reflect.get(...args) as unknown) }));
    const bench = new Bench(counted).load(log.events);
    const loaded = log.events.length;
    calls = 0;
    for (const event of log.turn().user("hi").call("c").result("c").end().events.slice(loaded)) bench.append(event);
    bench.flush();
    return calls;
  };
  expect(work(2000)).toBe(work(2));
});

test("a replacement leaves the transcript as it was, and unknown events stay visible", () => {
  const log = new Log().turn().user("hi").add("x-odd", 1);
  log.add("user/message", log.events[2]?.data, { surfaceOp: { op: "replace", startSeq: 2, endSeq: 2 } });
  expect(new Bench(builtInRegistry()).load(log.events).nodes().map(({ kind }) => kind)).toEqual(["user", "unknown", "turn-span", "model-span"]);
});
