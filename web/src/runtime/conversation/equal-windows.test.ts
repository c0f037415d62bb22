import fc from "fast-check";
import { expect, test } from "vitest";
import { Bench } from "../../testing/bench";
import { ANN, Log, text } from "../../testing/log";
import { job, tally } from "../../testing/probes";
import { BUILT_IN, builtInRegistry } from "../nodes";
import type { TransientEvent, WindowEvent } from "./definition";

const SEED = 20_270_102;
const ACTS = [
  "user", "inject", "reply", "call", "begin", "result", "ask", "settle", "step", "turn", "fail",
  "retry", "takeover", "changes", "compact", "remark", "odd", "job", "tick", "tick",
] as const;
const PAIRS = [["approval/asked", "approval/decided"], ["question/asked", "question/answered"], ["command/run", "command/done"]] as const;

/** A lawful log from any list of acts, with calls and jobs that interleave. */
function write(acts: [(typeof ACTS)[number], number][]): WindowEvent[] {
  const log = new Log().add("x-job/start", { id: "0" }).turn();
  const transients: TransientEvent[] = [];
  const replied = new Set<string>();
  let calls: string[] = [];
  let jobs = 1;
  const asked: { closes: string; id: string }[] = [];
  for (const [act, pick] of acts) {
    const step = JSON.stringify(log.at);
    if (act === "step" || act === "turn" || act === "fail") calls = [];
    const moves = {
      user: () => log.user(`prompt ${pick}`),
      inject: () => log.user("context", { kind: "time-context" }),
      reply() {
        if (replied.has(step)) return;
        replied.add(step);
        if (pick % 3 > 0) transients.push(...log.live(["a", "b"].map((delta) => ({ type: "text-delta", index: 0, text: delta }))));
        if (pick % 3 < 2) log.reply([text("ab")]);
      },
      call: () => calls.push(`c${log.seq}`) && log.call(`c${log.seq}`),
      begin: () => calls.slice(-1).map((callId) => log.add("tool/started", { ...log.at, callId })),
      ask() {
        const [[opens, closes], id] = [PAIRS[pick % 3] ?? PAIRS[0], `a${log.seq}`];
        asked.push({ closes, id });
        log.add(opens, { id, commandId: id, name: "compact", questions: [], source: { kind: "user" } });
      },
      settle: () => asked.splice(pick % (asked.length || 1), 1).map(({ closes, id }) => log.add(closes, { id, commandId: id, by: ANN })),
      changes: () => log.add("workspace/changes", { turn: log.at.turn }),
      compact: () => log.add("compaction/summary", { summary: [text("so far")] }),
      remark: () => log.add("model/chosen", { model: "m", by: pick % 2 ? ANN : undefined }),
      result: () => calls.splice(pick % (calls.length || 1), 1).map((id) => log.result(id, pick % 2 === 0)),
      step: () => log.step(),
      turn: () => log.end().add("x-between", null).turn(),
      fail: () => log.end({ kind: "max-tokens" }).turn(),
      retry: () => log.add("model/retry", { ...log.at, retry: pick, delayMs: 500 }),
      takeover: () => log.add("turn/recovered", { turn: log.at.turn }),
      odd: () => log.add("x-odd", { pick }),
      job: () => log.add("x-job/start", { id: String(jobs++) }),
      tick: () => log.add("x-job/tick", { id: String(pick % jobs) }),
    };
    moves[act]();
  }
  return [...log.events, ...transients].sort((a, b) => a.seq - b.seq);
}

function bench(): Bench {
  const registry = builtInRegistry();
  for (const probe of [job, tally]) registry.register(probe);
  return new Bench(registry);
}

const logs = fc.array(fc.tuple(fc.constantFrom(...ACTS), fc.nat(20)), { maxLength: 60, size: "max" }).map(write);
const moves = fc.array(fc.record({ older: fc.boolean(), count: fc.integer({ min: 1, max: 9 }), publish: fc.boolean() }), { size: "medium" });
const picture = (of: Bench) => of.picture(["job", "tally", "assistant"]);

test("equal windows give equal nodes, by replace, prepend or append", () => {
  const kinds = new Set<string>();
  const property = fc.property(logs, fc.nat(), moves, (events, start, path) => {
    let from = start % events.length;
    let to = from + 1;
    const walked = bench().load(events.slice(from, to), from > 0);
    for (const { older, count, publish } of path) {
      if (older) {
        const page = events.slice(Math.max(0, from - count), from);
        from -= page.length;
        walked.prepend(page, from > 0);
      } else {
        for (const event of events.slice(to, (to += count))) walked.append(event);
      }
      if (publish) walked.flush();
    }
    for (const { kind } of walked.nodes()) kinds.add(kind);
    expect(picture(walked)).toEqual(picture(bench().load(events.slice(from, to), from > 0)));
  });
  fc.assert(property, { seed: SEED, numRuns: 400 });
  expect(BUILT_IN.map(({ kind }) => kind).filter((kind) => !kinds.has(kind)), "kinds that no log reached").toEqual([]);
});

test("retired transient events leave the nodes of a window that never had them", () => {
  const property = fc.property(logs, (events) => {
    const live = bench().load(events);
    live.retire(events.filter((event): event is TransientEvent => event.type.startsWith("live/")));
    expect(picture(live)).toEqual(picture(bench().load(events.filter(({ seq }) => Number.isInteger(seq)))));
  });
  fc.assert(property, { seed: SEED, numRuns: 200 });
});
