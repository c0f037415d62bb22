import type { UsageRow } from "../../generated/protocol";

export const DAY_MS = 86_400_000;

export interface Total {
  key: string;
  name: string;
  tokens: number;
}

/** `YYYY-MM-DD`, by UTC. */
export const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);

/** What a budget counts. */
export const tokensOf = (row: UsageRow) => row.inputTokens + row.outputTokens + row.cacheReadTokens + row.cacheWriteTokens;

/** The largest first. */
export function totalsBy(rows: readonly UsageRow[], group: (row: UsageRow) => Omit<Total, "tokens">): Total[] {
  const totals = new Map<string, Total>();
  for (const row of rows) {
    const { key, name } = group(row);
    totals.set(key, { key, name, tokens: (totals.get(key)?.tokens ?? 0) + tokensOf(row) });
  }
  return [...totals.values()].sort((a, b) => b.tokens - a.tokens);
}

/** Every day of the range, also those with no use. */
export function totalsByDay(rows: readonly UsageRow[], from: number, to: number): Total[] {
  const used = new Map(totalsBy(rows, ({ day }) => ({ key: day, name: day })).map((total) => [total.key, total]));
  const days = Array.from({ length: Math.round((to - from) / DAY_MS) + 1 }, (_, index) => dayOf(from + index * DAY_MS));
  return days.map((day) => used.get(day) ?? { key: day, name: day, tokens: 0 });
}
