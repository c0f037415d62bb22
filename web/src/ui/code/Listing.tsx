import { useMemo, useState } from "react";
import { useText } from "../hooks";
import { Runs } from "./Code";
import { languageOf, linesOf, useRuns } from "./highlighter";
import type { Line } from "./lines";

const FIRST_LINES = 200;
const MORE_LINES = 2000;
const ROLES = { same: undefined, gap: undefined, added: "insertion", deleted: "deletion" };

/** Lines of a file or a diff, highlighted by the path's extension. Numbers and signs are drawn, so a copy leaves them out. */
export function Listing({ path, lines }: { path: string; lines: readonly Line[] }) {
  const t = useText();
  const [limit, setLimit] = useState(FIRST_LINES);
  const shown = useMemo(() => lines.slice(0, limit), [lines, limit]);
  const runs = useRuns(shown.map(({ text }) => text).join("\n"), languageOf(path));
  const coloured = useMemo(() => linesOf(runs), [runs]);
  return (
    <div className="listing" tabIndex={0} data-numbered={lines.some(({ number }) => number !== undefined)}>
      {shown.map(({ kind, number }, index) => (
        <div key={index} className={`line ${kind}`} role={ROLES[kind]} data-number={number}>
          <code>
            <Runs runs={coloured[index] ?? []} />
          </code>
        </div>
      ))}
      {lines.length > limit && (
        <button className="more" onClick={() => setLimit(limit + MORE_LINES)}>
          {t("showAllLines", { count: Math.min(MORE_LINES, lines.length - limit) })}
        </button>
      )}
    </div>
  );
}

export function Tally({ added, deleted }: { added: number; deleted: number }) {
  return (
    <span className="tally">
      {added > 0 && <span className="plus">+{added}</span>}
      {deleted > 0 && <span className="minus">−{deleted}</span>}
    </span>
  );
}
