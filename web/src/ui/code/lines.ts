import { structuredPatch } from "diff";
import type { TextDiff } from "../../generated/protocol";

export interface Line {
  /** A gap stands for lines that are left out. */
  kind: "same" | "added" | "deleted" | "gap";
  text: string;
  number?: number;
}

/** Past this many edits, finding the shortest diff takes too long, and all is shown as replaced. */
const MOST_EDITS = 500;

function split(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

export function numbered(text: string): Line[] {
  return split(text).map((line, index) => ({ kind: "same", text: line, number: index + 1 }));
}

/** The lines of a unified diff's hunks, numbered as in the new file. */
export function patchLines(patch: string): Line[] {
  const lines: Line[] = [];
  let number: number | undefined;
  for (const line of split(patch)) {
    const start = /^@@ -\S+ \+(\d+)/.exec(line)?.[1];
    if (start !== undefined) {
      number = Number(start);
      if (number > 1) lines.push({ kind: "gap", text: "" });
    } else if (number !== undefined && !line.startsWith("\\")) {
      const kind = line.startsWith("+") ? "added" : line.startsWith("-") ? "deleted" : "same";
      lines.push({ kind, text: line.slice(1), number: kind === "deleted" ? undefined : number++ });
    }
  }
  return lines;
}

/** An edit's two texts are excerpts, so their lines have no numbers. */
export function diffLines({ oldText, newText }: TextDiff): Line[] {
  const all = (kind: Line["kind"], text: string) => split(text).map((line): Line => ({ kind, text: line }));
  if (oldText === undefined) return all("added", newText);
  // An excerpt ends where it was cut, so a missing line break there is no change of its last line.
  const ended = (text: string) => (text === "" || oldText.endsWith("\n") || newText.endsWith("\n") ? text : `${text}\n`);
  const hunks = structuredPatch("", "", ended(oldText), ended(newText), "", "", { context: 3, maxEditLength: MOST_EDITS })?.hunks;
  if (!hunks) return [...all("deleted", oldText), ...all("added", newText)];
  const patch = hunks.map(({ newStart, lines }) => `@@ -0 +${newStart}\n${lines.join("\n")}\n`).join("");
  return patchLines(patch).map(({ kind, text }) => ({ kind, text }));
}
