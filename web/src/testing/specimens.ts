import type { CallCard, Chunk, ResultCard } from "../generated/protocol";
import { assistant } from "../runtime/nodes/assistant";
import { fallback } from "../runtime/nodes/fallback";
import { approval, command, question } from "../runtime/nodes/interactions";
import { injected, user } from "../runtime/nodes/messages";
import { changes, compaction, remark, retry, takeover, turnEnd, turnError } from "../runtime/nodes/notes";
import { modelSpan, toolSpan, turnSpan } from "../runtime/nodes/spans";
import { tool } from "../runtime/nodes/tool";
import { ANN, Log, text } from "./log";
import type { Specimen } from "./node-checks";
import { job } from "./probes";

const started = () => new Log().turn();
export const ticking = () => started().add("x-job/start", { id: "a" }).add("x-job/tick", { id: "a" }).end();

const prompt = (said: string, time: number, steering: boolean) => ({ content: [text(said)], author: ANN, references: undefined, time, steering });
const failure = { code: "RATE_LIMIT", message: "slow down", status: 429 };
const retried = { turn: 1, step: 1, retry: 1, maxRetries: 5, delayMs: 500, failure };
const call: CallCard = { card: "terminal", command: "ls", background: false };
const result: ResultCard = { card: "terminal", output: "a", exitCode: 0 };
const ran = (callId: string, status: string, cards = {}) => ({ callId, name: "bash", arguments: "{}", status, output: [text(`of ${callId}`)], call: undefined, result: undefined, ...cards });
const asked = (id: string) => ({ id, toolName: "bash", callId: id });
const decided = { id: "a", outcome: "rejected", by: ANN };
const questions = [{ id: "1", question: "Which?" }];
const done = { commandId: "c", kind: "success" };
const summary = { summary: [text("so far")], shadowedTokenCount: 9000 };
const chosen = started().add("model/chosen", { model: "first" }).add("model/chosen", { model: "second", by: ANN });

const replying = started().reply([text("done")]).step();
const deltas = replying.live([
  { type: "reasoning-delta", index: 0, text: "hm" },
  ...["a", "b", "c"].map((delta): Chunk => ({ type: "text-delta", index: 1, text: delta })),
]);

/** For each definition, a log in which it does all that it can do. An event's time is 1000 and its `seq`. */
export const SPECIMENS: Omit<Specimen, "render">[] = [
  {
    definition: user,
    events: started().user("go").step().user("left").end().events,
    expected: [{ anchorSeq: 2, data: { ...prompt("go", 1002, false), seq: 2 } }, { anchorSeq: 5, data: { ...prompt("left", 1005, true), seq: 5 } }],
  },
  {
    definition: injected,
    events: started().user("go").user("noon", { kind: "never-seen", summary: "Time" }).events,
    expected: [{ anchorSeq: 3, data: { source: "never-seen", summary: "Time", content: [text("noon")] } }],
  },
  {
    definition: assistant,
    events: [...replying.events, ...deltas],
    expected: [
      { anchorSeq: 2, data: { blocks: [text("done")], status: "complete" }, turnData: "done" },
      { anchorSeq: 4 + 1 / 1024, data: { blocks: [{ type: "reasoning", text: "hm" }, text("abc")], status: "streaming" }, turnData: "done" },
    ],
  },
  {
    definition: tool,
    events: started().call("a", { for: "call", view: call }).call("b").result("b", true).result("a", false, { for: "result", view: result }).step().call("a").result("a").events,
    expected: [{ anchorSeq: 2, data: ran("a", "done", { call, result }) }, { anchorSeq: 3, data: ran("b", "failed") }, { anchorSeq: 8, data: ran("a", "done") }],
  },
  {
    definition: approval,
    events: started().add("approval/asked", asked("a")).add("approval/asked", asked("b")).add("approval/decided", decided).events,
    expected: [{ anchorSeq: 2, data: { asked: asked("a"), decided } }, { anchorSeq: 3, data: { asked: asked("b") } }],
  },
  {
    definition: question,
    events: started().add("question/asked", { id: "q", questions }).add("question/answered", { id: "q", by: ANN }).events,
    expected: [{ anchorSeq: 2, data: { questions, answeredBy: ANN } }],
  },
  {
    definition: command,
    events: new Log().add("command/run", { commandId: "c", name: "model", args: " big", source: { kind: "user", author: ANN } }).add("command/done", done).events,
    expected: [{ anchorSeq: 0, data: { line: "/model big", by: ANN, done } }],
  },
  { definition: retry, events: started().add("model/retry", retried).events, expected: [{ anchorSeq: 2, data: { ...retried, dueAt: 1502 } }] },
  {
    definition: turnError,
    events: started().end().turn().end({ kind: "error", error: failure }).events,
    expected: [{ anchorSeq: 7, data: { kind: "error", error: failure } }],
  },
  { definition: turnEnd, others: [assistant], events: started().reply([text("a")]).end().events, expected: [{ anchorSeq: 4, data: { seq: 4 } }] },
  { definition: takeover, events: started().add("turn/recovered", { turn: 1 }).events, expected: [{ anchorSeq: 2, data: { turn: 1 } }] },
  { definition: changes, events: started().add("workspace/changes", { turn: 1, to: "c" }).events, expected: [{ anchorSeq: 2, data: { turn: 1, seq: 2 } }] },
  { definition: compaction, events: started().add("compaction/summary", summary).events, expected: [{ anchorSeq: 2, data: summary }] },
  { definition: remark, events: chosen.events, expected: [{ anchorSeq: 3, data: chosen.last }] },
  {
    definition: turnSpan,
    events: started().end().turn().events,
    expected: [{ anchorSeq: 0, data: { start: 1000, end: 1003, failed: false } }, { anchorSeq: 4, data: { start: 1004 } }],
  },
  {
    definition: modelSpan,
    events: started().reply([text("a")]).step().end().events,
    expected: [
      { anchorSeq: 1, data: { start: 1001, working: undefined, end: 1002, usage: undefined, name: undefined } },
      { anchorSeq: 4, data: { start: 1004, end: 1005, failed: true } },
    ],
  },
  {
    definition: toolSpan,
    events: started().call("a", { for: "call", view: call }).add("tool/started", { turn: 1, step: 1, callId: "a" }).result("a", true).events,
    expected: [{ anchorSeq: 2, data: { start: 1002, name: "bash", gist: "ls", working: 1003, end: 1004, failed: true } }],
  },
  { definition: fallback, events: started().add("x-odd", [1]).events, expected: [{ anchorSeq: 2, data: { type: "x-odd", data: [1] } }] },
  { definition: job, events: ticking().events, expected: [{ anchorSeq: 2, data: { ticks: 1, before: "none" }, stepData: 1 }] },
];
