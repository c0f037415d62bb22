import { expect, test } from "vitest";
import { diffLines, type Line, patchLines } from "./lines";
import { terminalText } from "./terminal-text";

const brief = (lines: Line[]) => lines.map(({ kind, number, text }) => [kind, number, text].filter(Boolean).join(" "));

test("a patch is numbered as the new file, and a line that looks like a header is still a line", () => {
  const patch = "--- a/x\n+++ b/x\n@@ -4,2 +5,2 @@ fn\n a\n--- b\n+++ c\n\\ No newline at end of file\n";
  expect(brief(patchLines(patch))).toEqual(["gap", "same 5 a", "deleted -- b", "added 6 ++ c"]);
});

test("an edit shows the lines that differ, and a file with no old text is all new", () => {
  expect(brief(diffLines({ path: "x", oldText: "a\nb", newText: "a\nb\nc" }))).toEqual(["same a", "same b", "added c"]);
  expect(brief(diffLines({ path: "x", oldText: "a", newText: "" }))).toEqual(["deleted a"]);
  expect(brief(diffLines({ path: "x", newText: "a\n" }))).toEqual(["added a"]);
});

test("a rewrite too large to compare loses no line", () => {
  const text = (mark: string) => Array.from({ length: 600 }, (_, index) => mark + String(index)).join("\n");
  expect(diffLines({ path: "x", oldText: text("a"), newText: text("b") })).toHaveLength(1200);
});

test("output loses its escape sequences and the earlier states of a progress bar", () => {
  expect(terminalText("\x1b[1;32mok\x1b[0m\r\n10%\r100%\n\x1b]0;title\x07end\n")).toBe("ok\n100%\nend");
});
