import { useState } from "react";
import type { Budget } from "../../generated/protocol";
import { formatCount } from "../format";
import { useText } from "../hooks";
import type { Total } from "./totals";

const FIRST_BARS = 10;

const percent = (tokens: number, most: number) => `${(100 * tokens) / Math.max(most, 1)}%`;

export function BudgetMeter({ name, budget: { usedTokens, monthlyTokens } }: { name: string; budget: Budget }) {
  const t = useText();
  const spent = monthlyTokens !== undefined && usedTokens >= monthlyTokens;
  return (
    <div className="card meter" data-spent={spent}>
      <small className="clip">{name}</small>
      <p>
        <strong title={usedTokens.toLocaleString()}>{formatCount(usedTokens)}</strong> {monthlyTokens === undefined ? t("tokensNoLimit") : t("tokensOf", { limit: formatCount(monthlyTokens) })}{" "}
        {spent && <span className="tag failed">{t("usedUp")}</span>}
      </p>
      {monthlyTokens !== undefined && <progress aria-label={name} value={spent ? 1 : usedTokens / monthlyTokens} />}
    </div>
  );
}

/** A column for each day. The pointer or the arrow keys choose the one whose figure is shown. */
export function DayChart({ title, days }: { title: string; days: Total[] }) {
  const t = useText();
  const [chosen, setChosen] = useState<number>();
  const most = Math.max(...days.map(({ tokens }) => tokens));
  const index = Math.min(chosen ?? days.findIndex(({ tokens }) => tokens === most), days.length - 1);
  const reading = t("dayReading", { day: days[index]?.name ?? "", count: (days[index]?.tokens ?? 0).toLocaleString() });
  return (
    <figure className="card chart" aria-label={title}>
      <figcaption>
        <strong>{title}</strong>
        <small>{reading}</small>
      </figcaption>
      <div className="columns" onPointerLeave={() => setChosen(undefined)}>
        <input type="range" aria-label={title} aria-valuetext={reading} min={0} max={days.length - 1} value={index} onChange={({ target }) => setChosen(target.valueAsNumber)} />
        {days.map(({ key, tokens }, place) => (
          <span key={key} data-chosen={place === index} onPointerEnter={() => setChosen(place)}>
            {tokens > 0 && <span style={{ height: percent(tokens, most) }} />}
          </span>
        ))}
      </div>
      <div className="axis">
        <small>{days[0]?.name}</small>
        {days.length > 1 && <small>{days.at(-1)?.name}</small>}
      </div>
    </figure>
  );
}

/** A bar for each total, of which the first is the largest. */
export function BarChart({ title, totals }: { title: string; totals: Total[] }) {
  const t = useText();
  const [limit, setLimit] = useState(FIRST_BARS);
  return (
    <figure className="card chart" aria-label={title}>
      <figcaption>
        <strong>{title}</strong>
      </figcaption>
      <ul className="bars">
        {totals.slice(0, limit).map(({ key, name, tokens }) => (
          <li key={key}>
            <span className="clip" title={name}>
              {name}
            </span>
            <small title={tokens.toLocaleString()}>{formatCount(tokens)}</small>
            <span className="bar" style={{ width: percent(tokens, totals[0]?.tokens ?? 0) }} />
          </li>
        ))}
      </ul>
      {totals.length > limit && (
        <button className="more" onClick={() => setLimit(limit * 4)}>
          {t("moreSessions")}
        </button>
      )}
    </figure>
  );
}
