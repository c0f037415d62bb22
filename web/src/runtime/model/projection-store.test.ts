import { expect, test, vi } from "vitest";
import { select, shallowEqual } from "../store";
import { ProjectionStore } from "./projection-store";

test("a higher seq wins, and an equal or lower one is dropped", () => {
  const store = new ProjectionStore();
  for (const [value, seq] of [["first", 3], ["newer", 5], ["equal", 5], ["older", 4]] as const) store.apply("k", value, seq);
  expect(store.value("k").get()).toBe("newer");
});

test("cached values fill blanks only, and a baseline clears them", () => {
  const store = new ProjectionStore();
  const values = () => ["a", "b", "c"].map((key) => store.value(key).get());
  store.apply("a", "sequenced", 9);
  store.applyCached({ a: "cached", b: "cached", c: "cached" });
  expect(values()).toEqual(["sequenced", "cached", "cached"]);
  store.seed({ asOfSeq: 0, values: { a: "seeded", b: "seeded" } });
  expect(values()).toEqual(["sequenced", "seeded", undefined]);
});

test("many writes in one tick notify once", async () => {
  const [store, listener] = [new ProjectionStore(), vi.fn()];
  store.value("k").subscribe(listener);
  for (const seq of [1, 2, 3]) store.apply("k", seq, seq);
  await Promise.resolve();
  expect(listener).toHaveBeenCalledOnce();
});

test("a selection keeps its reference while it stays equal", () => {
  const store = new ProjectionStore();
  const selection = select<unknown, number[]>(store.value("k"));
  const read = () => selection((value) => (value as number[]).slice(0, 1), shallowEqual);
  store.apply("k", [1, 2], 1);
  const first = read();
  store.apply("k", [1, 3], 2);
  expect(read()).toBe(first);
  store.apply("k", [2, 3], 3);
  expect(read()).toEqual([2]);
});
