import { expect, test } from "vitest";
import { STRINGS, translator } from ".";

test("both languages have the same values and the same code in every text", () => {
  const marks = (language: "en" | "zh") => Object.entries(STRINGS).map(([key, texts]) => [key, texts[language].match(/\{\w+\}|`[^`]+`/g)?.sort()]);
  expect(marks("zh")).toEqual(marks("en"));
});

test("a value is put in as it is", () => {
  expect(translator("en")("notSent", { reason: "$& {reason}" })).toBe("Not sent. $& {reason}");
});
