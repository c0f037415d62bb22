import type { Row } from "../../generated/protocol";
import { type Descendant, flattenLineage } from "../../runtime/model/lineage";
import type { Translate } from "../strings";

export function titleOf(row: Row, t: Translate): string {
  const { title } = row.projections.values;
  return typeof title === "string" ? title : t("untitled");
}

/** A viewer could do nothing about it. */
export function needsMe(row: Row): boolean {
  return row.waiting && row.role !== "viewer";
}

/**
 * The session tree in two parts. A pinned session is a root, and takes its children along. Subagents are many, so one
 * that has finished is listed only while its family is open.
 */
export function arrange(rows: readonly Row[], current: string | null): Record<"pinned" | "others", Descendant<Row>[]> {
  const tree = flattenLineage(rows.map((row) => ({ row, sessionId: row.sessionId, parentSessionId: row.pinned ? undefined : row.parentSessionId })));
  const families: Descendant<Row>[][] = [];
  for (const { row, depth } of tree) {
    if (depth === 0) families.push([]);
    families.at(-1)?.push({ row: row.row, depth });
  }
  const part = (pinned: boolean) =>
    families
      .filter(([root]) => root?.row.pinned === pinned)
      .flatMap((family) => {
        const open = family.some(({ row }) => row.sessionId === current);
        return family.filter(({ row, depth }) => open || depth === 0 || row.origin !== "subagent" || row.running || row.waiting);
      });
  return { pinned: part(true), others: part(false) };
}
