import { renderToStaticMarkup } from "react-dom/server";
import { test } from "vitest";
import activate, { review } from "../../../../examples/plugins/review.js";
import type { Definition } from "../../runtime/conversation/definition";
import { Log } from "../../testing/log";
import { nodeChecks } from "../../testing/node-checks";
import { registerRenderer } from "../nodes";
import { NodeRow } from "../nodes/NodeSeat";
import { SHARED } from "./host";

activate({ ...SHARED, registerNode: (definition, renderer) => renderer && registerRenderer(definition, renderer), registerResource: () => undefined, addStyles: () => undefined });

const { events } = new Log()
  .add("x-review/start", { reviewId: "a", title: "First", files: 2 })
  .add("x-review/start", { reviewId: "b", title: "Second", files: 1 })
  .add("x-review/progress", { reviewId: "a", file: "x.rs", finding: "unused" })
  .add("x-review/progress", { reviewId: "a", file: "y.rs" })
  .add("x-review/end", { reviewId: "a", verdict: "approved" });

const checks = nodeChecks({
  definition: review as Definition,
  events,
  expected: [
    { anchorSeq: 0, data: { title: "First", files: 2, checked: 2, findings: [{ file: "x.rs", text: "unused" }], verdict: "approved" } },
    { anchorSeq: 1, data: { title: "Second", files: 1, checked: 0, findings: [], verdict: null } },
  ],
  render: (node, locationData) => renderToStaticMarkup(<NodeRow node={node} locationData={locationData} />),
});

test.each(checks)("the example plugin: %s", (_, check) => check());
