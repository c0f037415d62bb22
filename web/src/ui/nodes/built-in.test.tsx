import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { describe, expect, test } from "vitest";
import type { Chunk } from "../../generated/protocol";
import { BUILT_IN } from "../../runtime/nodes";
import { assistant } from "../../runtime/nodes/assistant";
import { fallback } from "../../runtime/nodes/fallback";
import { injected, user } from "../../runtime/nodes/messages";
import { retry, takeover, turnError } from "../../runtime/nodes/notes";
import { tool } from "../../runtime/nodes/tool";
import { Bench } from "../../testing/bench";
import { ANN, Log, text } from "../../testing/log";
import { nodeChecks, type Specimen } from "../../testing/node-checks";
import { job } from "../../testing/probes";
import { registerBuiltInRenderers, registerRenderer } from ".";
import { useLocation, useLocationData } from "./location";
import { NodeRow } from "./NodeSeat";

registerBuiltInRenderers();
registerRenderer(job, function Job() {
  return `${useLocation().status} with ${String(useLocationData("step", "job"))}`;
});

const render: Specimen["render"] = (node, locationData) => renderToStaticMarkup(createElement(NodeRow, { node, locationData }));
const started = () => new Log().turn();
const prompt = (said: string, steering: boolean) => ({ content: [text(said)], author: ANN, time: 1000, steering });
const failure = { code: "RATE_LIMIT", message: "slow down", status: 429 };
const retried = { turn: 1, step: 1, retry: 1, maxRetries: 5, delayMs: 500, failure };
const ran = (id: string, status: string) => ({ name: "bash", arguments: "{}", status, output: [text(`of ${id}`)] });

const replying = started().reply([text("done")]).step();
const deltas = replying.live([
  { type: "reasoning-delta", index: 0, text: "hm" },
  ...["a", "b", "c"].map((delta): Chunk => ({ type: "text-delta", index: 1, text: delta })),
]);
const ticking = started().add("x-job/start", { id: "a" }).add("x-job/tick", { id: "a" }).end();

const SPECIMENS: Omit<Specimen, "render">[] = [
  {
    definition: user,
    events: started().user("go").step().user("left").end().events,
    expected: [{ anchorSeq: 2, data: prompt("go", false) }, { anchorSeq: 5, data: prompt("left", true) }],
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
      { anchorSeq: 2, data: { blocks: [text("done")], status: "complete" } },
      { anchorSeq: 4 + 1 / 1024, data: { blocks: [{ type: "reasoning", text: "hm" }, text("abc")], status: "streaming" } },
    ],
  },
  {
    definition: tool,
    events: started().call("a").call("b").result("b", true).result("a").step().call("a").result("a").events,
    expected: [{ anchorSeq: 2, data: ran("a", "done") }, { anchorSeq: 3, data: ran("b", "failed") }, { anchorSeq: 8, data: ran("a", "done") }],
  },
  { definition: retry, events: started().add("model/retry", retried).events, expected: [{ anchorSeq: 2, data: retried }] },
  {
    definition: turnError,
    events: started().end().turn().end({ kind: "error", error: failure }).events,
    expected: [{ anchorSeq: 7, data: { kind: "error", error: failure } }],
  },
  { definition: takeover, events: started().add("turn/recovered", { turn: 1 }).events, expected: [{ anchorSeq: 2, data: { turn: 1 } }] },
  { definition: fallback, events: started().add("x-odd", [1]).events, expected: [{ anchorSeq: 2, data: { type: "x-odd", data: [1] } }] },
  { definition: job, events: ticking.events, expected: [{ anchorSeq: 2, data: { ticks: 1, before: "none" }, stepData: 1 }] },
];

describe.each(SPECIMENS)("$definition.kind", (specimen) => {
  test.each(nodeChecks({ ...specimen, render }))("%s", (_, check) => check());
});

test("every built-in definition has a specimen", () => {
  expect(SPECIMENS.map(({ definition }) => definition)).toEqual(expect.arrayContaining([...BUILT_IN, fallback]));
});

test("the checks catch a definition that gives an update to the latest start it saw", () => {
  let latest = "a";
  const forgetful: typeof job = {
    ...job,
    match(event) {
      const claim = job.match(event);
      if (claim?.role === "start") latest = claim.id;
      return claim && { ...claim, id: latest };
    },
  };
  const { events } = ticking.add("x-job/start", { id: "b" });
  const [, paging] = nodeChecks({ definition: forgetful, events, expected: [], render });
  expect(paging?.[1]).toThrow();
});

test("a renderer reads its location and the data there", () => {
  const bench = new Bench([job]).load(ticking.events);
  expect(bench.nodes().map((node) => render(node, bench.locationData))[0]).toContain("closed with 1");
});
