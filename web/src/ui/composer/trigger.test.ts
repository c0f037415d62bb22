import { expect, test } from "vitest";
import { triggerAt } from "./trigger";

test.each([
  ["/com", { sign: "/", query: "com", from: 0, to: 4 }],
  ["看看@src/a", { sign: "@", query: "src/a", from: 2, to: 8 }],
  ["/etc/hosts", undefined],
  ["a /com", undefined],
  ["ann@example", undefined],
  ["@done ", undefined],
])("%j asks for %j", (text, trigger) => {
  expect(triggerAt(text, text.length)).toEqual(trigger);
});
