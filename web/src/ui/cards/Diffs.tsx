import { useMemo } from "react";
import type { TextDiff } from "../../generated/protocol";
import { diffLines, type Line } from "../code/lines";
import { Listing, Tally } from "../code/Listing";
import { useText } from "../hooks";

const count = (lines: Line[], kind: Line["kind"]) => lines.filter((line) => line.kind === kind).length;

/** `named` puts each file's path, and any `action`, above its lines. */
export function Diffs({ diffs, named, action }: { diffs: TextDiff[]; named: boolean; action?: string }) {
  const t = useText();
  const files = useMemo(() => diffs.map((diff) => ({ diff, lines: diffLines(diff) })), [diffs]);
  return files.map(({ diff, lines }, index) => (
    <div key={index}>
      {named && (
        <p className="file-name">
          {action && <strong>{action}</strong>}
          <code>{diff.path}</code>
          {diff.oldText === undefined && <span className="tag">{t("wholeFile")}</span>}
        </p>
      )}
      <Listing path={diff.path} lines={lines} />
    </div>
  ));
}

export function DiffTally({ diffs }: { diffs: TextDiff[] }) {
  const lines = useMemo(() => diffs.flatMap(diffLines), [diffs]);
  return <Tally added={count(lines, "added")} deleted={count(lines, "deleted")} />;
}
