import { expect, test } from "vitest";
import { Slots } from "./slots";

test("a slot is declared once, before it is filled, and holds one renderer per key", () => {
  const slots = new Slots<{ row: string }>();
  expect(() => slots.register("row", "a", "early")).toThrow(/not declared/);
  const slot = slots.declare("row");
  slots.register("row", "a", "first");
  expect(() => slots.register("row", "a", "second")).toThrow(/already has/);
  expect(() => slots.declare("row")).toThrow(/twice/);
  expect([slot.get("a"), slot.get("b")]).toEqual(["first", undefined]);
});
