import { renderToStaticMarkup } from "react-dom/server";
import { describe, expect, test } from "vitest";
import { BUILT_IN, builtInRegistry } from "../../runtime/nodes";
import { fallback } from "../../runtime/nodes/fallback";
import type { Span } from "../../runtime/nodes/spans";
import { Bench } from "../../testing/bench";
import { Log } from "../../testing/log";
import { nodeChecks, type Specimen } from "../../testing/node-checks";
import { job } from "../../testing/probes";
import { SPECIMENS, ticking } from "../../testing/specimens";
import { registerBuiltInRenderers, registerRenderer } from ".";
import { SpanRow } from "../panels/SpanRow";
import { useLocation, useLocationData } from "./location";
import { NodeRow } from "./NodeSeat";

registerBuiltInRenderers();
registerRenderer(job, function Job() {
  return `${useLocation().status} with ${String(useLocationData("step", "job"))}`;
});

const render: Specimen["render"] = (node, locationData) => {
  const markup = renderToStaticMarkup(node.kind.endsWith("-span") ? <SpanRow kind={node.kind} span={node.data as Span} from={1000} to={1010} /> : <NodeRow node={node} locationData={locationData} />);
  expect(markup, "the generic row stands in for a missing renderer").not.toContain(`<code class="clip">${node.kind}</code>`);
  return markup;
};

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
  const { events } = ticking().add("x-job/start", { id: "b" });
  const [, paging] = nodeChecks({ definition: forgetful, events, expected: [], render });
  expect(paging?.[1]).toThrow();
});

test("a renderer reads its location and the data there", () => {
  const bench = new Bench([job]).load(ticking().events);
  expect(bench.nodes().map((node) => render(node, bench.locationData))[0]).toContain("closed with 1");
});

test("a compaction adds its mark, and its replacement adds and removes nothing", () => {
  const log = new Log().turn().user("go").add("compaction/start", {}).add("compaction/summary", { summary: [] }).user("summary", { kind: "compaction" });
  log.last.surfaceOp = { op: "replace", startSeq: 2, endSeq: 2 };
  const { views } = new Bench(builtInRegistry()).load(log.add("compaction/end", {}).events);
  expect(views.chat.order.get().map((key) => views.chat.get(key)?.kind)).toEqual(["user", "compaction"]);
});
