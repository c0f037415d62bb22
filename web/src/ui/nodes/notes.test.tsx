import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { TurnError } from "./notes";

test.each([
  ["BUDGET_EXCEEDED", "An admin can raise it."],
  ["STEP_LIMIT", "Send a message to go on."],
  ["MODEL_UNUSABLE", "check its provider. (the cause)"],
  ["CLONE_FAILED", "could not be cloned: the cause"],
  ["constructor", "the cause"],
])("a turn that ends with %s says what to do, or else why", (code, text) => {
  expect(renderToStaticMarkup(<TurnError data={{ kind: "error", error: { code, message: "the cause" } }} />)).toContain(text);
});
