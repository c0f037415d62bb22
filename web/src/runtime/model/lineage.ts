import { Groups } from "../collections";

interface Member {
  sessionId: string;
  parentSessionId?: string;
}

export interface Descendant<Row> {
  row: Row;
  depth: number;
}

/** Puts children under their parent, and otherwise keeps the given order. An orphan or a cycle becomes a root. */
export function flattenLineage<Row extends Member>(rows: readonly Row[]): Descendant<Row>[] {
  const byId = new Map(rows.map((row) => [row.sessionId, row]));
  const parentOf = (row: Row) => (row.parentSessionId === undefined ? undefined : byId.get(row.parentSessionId));
  const inCycle = (row: Row) => {
    const seen = new Set<Row>();
    for (let above = parentOf(row); above && !seen.has(above); above = parentOf(above)) seen.add(above);
    return seen.has(row);
  };
  const children = new Groups<Row | undefined, Row>();
  for (const row of rows) children.add(inCycle(row) ? undefined : parentOf(row), row);
  const under = (parent: Row | undefined, depth: number): Descendant<Row>[] =>
    children.get(parent).flatMap((row) => [{ row, depth }, ...under(row, depth + 1)]);
  return under(undefined, 0);
}
