import { expect, test } from "vitest";
import type { UsageRow } from "../../generated/protocol";
import { totalsBy, totalsByDay } from "./totals";

function row(day: string, id: string, inputTokens: number): UsageRow {
  return { day, user: { id, name: "Sam", email: "" }, provider: "p", model: "m", calls: 1, inputTokens, outputTokens: 1, cacheReadTokens: 1, cacheWriteTokens: 1 };
}

const rows = [row("2026-12-31", "a", 7), row("2027-01-02", "a", 7), row("2027-01-02", "b", 97)];

test("days with no use keep their place", () => {
  expect(totalsByDay(rows, Date.parse("2026-12-31"), Date.parse("2027-01-03")).map(({ tokens }) => tokens)).toEqual([10, 0, 110, 0]);
});

test("two people of one name stay apart, the larger first", () => {
  expect(totalsBy(rows, ({ user }) => ({ key: user.id, name: user.name })).map(({ key, tokens }) => [key, tokens])).toEqual([["b", 100], ["a", 20]]);
});
