import { expect, test } from "vitest";
import { SHEAF_ROWS, Sheaves } from "./sheaves";

const rows = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => `r${from + index}`);

test("older and newer rows leave every row in its sheaf, and a full sheaf untouched", () => {
  const binder = new Sheaves();
  const [full] = binder.group(rows(0, SHEAF_ROWS + 1));
  const after = binder.group(rows(-SHEAF_ROWS - 3, 2 * SHEAF_ROWS + 1));
  expect(after).toEqual([rows(-SHEAF_ROWS - 3, -3), rows(-3, 0), full, rows(SHEAF_ROWS, 2 * SHEAF_ROWS), [`r${2 * SHEAF_ROWS}`]]);
  expect(after[2]).toBe(full);
});
