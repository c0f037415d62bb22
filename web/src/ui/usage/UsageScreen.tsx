import { Download } from "lucide-react";
import { useCallback, useState } from "react";
import type { UsageReport } from "../../generated/protocol";
import { csvUrl } from "../../runtime/model/routes";
import { Field } from "../controls/Form";
import { Loaded, useLoad } from "../controls/load";
import { useAccount, useText } from "../hooks";
import { Section } from "../settings/Section";
import { BarChart, BudgetMeter, DayChart } from "./charts";
import { DAY_MS, dayOf, totalsBy, totalsByDay } from "./totals";

const FIRST_DAYS = 30;
const MOST_DAYS = 366;

export function UsageScreen() {
  const t = useText();
  const { me, team } = useAccount();
  const [range, setRange] = useState(() => ({ from: dayOf(Date.now() - (FIRST_DAYS - 1) * DAY_MS), to: dayOf(Date.now()) }));
  const [from, to] = [Date.parse(range.from), Date.parse(range.to)];
  const valid = from <= to && to - from < MOST_DAYS * DAY_MS;
  // The budgets come with any range.
  const ask = useCallback(async () => ({ from, to, report: await team.call("tenant/usage", valid ? { from, to } : {}), valid }), [team, from, to, valid]);
  const load = useLoad(ask);
  const report = load.value?.report;
  return (
    <>
      <Section title={t("thisMonth")} why={t("budgetCounts")}>
        {report && (
          <div className="pair">
            <BudgetMeter name={t("you")} budget={report.person} />
            <BudgetMeter name={t("everybodyIn", me)} budget={report.tenant} />
          </div>
        )}
      </Section>
      <Section title={t("usage")} why={me.role === "admin" ? t("usageOfAll", me) : t("usageOwn")}>
        <div className="fields even">
          <Field label={t("fromDay")} type="date" value={range.from} onChange={({ target }) => setRange({ ...range, from: target.value })} />
          <Field label={t("toDay")} type="date" value={range.to} onChange={({ target }) => setRange({ ...range, to: target.value })} />
          {valid && (
            <a className="button" href={csvUrl("usage", { from, to })} download>
              <Download aria-hidden />
              {t("downloadCsv")}
            </a>
          )}
        </div>
        <Loaded load={load}>{(answer) => (answer.valid ? <Charts {...answer} /> : <p className="problem">{t("badRange")}</p>)}</Loaded>
      </Section>
    </>
  );
}

function Charts({ report: { rows, truncated }, from, to }: { report: UsageReport; from: number; to: number }) {
  const t = useText();
  const { me } = useAccount();
  if (rows.length === 0) return <p className="card nothing">{t("noUsage")}</p>;
  return (
    <>
      {truncated && <p className="notice">{t("usageCut")}</p>}
      <DayChart title={t("byDay")} days={totalsByDay(rows, from, to)} />
      <div className="pair">
        {me.role === "admin" && <BarChart title={t("byPerson")} totals={totalsBy(rows, ({ user }) => ({ key: user.id, name: user.name }))} />}
        <BarChart title={t("byModel")} totals={totalsBy(rows, ({ provider, model }) => ({ key: JSON.stringify([provider, model]), name: `${model} · ${provider}` }))} />
      </div>
    </>
  );
}
