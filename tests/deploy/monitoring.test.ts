import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ROOT } from "../browser/support/processes";
import { CHART, find, render, set, TRIAL } from "./support/chart";
import { Cluster } from "./support/cluster";
import { metrics } from "./support/network";
import { Person } from "./support/person";
import { Program, run } from "./support/programs";
import { Scratch } from "./support/scratch";
import { Site } from "./support/site";

interface Dashboard {
  panels: { targets?: { expr: string; legendFormat?: string }[] }[];
}

const ALERTS = join(CHART, "files/alerts.yaml");
const read = (path: string) => readFile(join(ROOT, path), "utf8");
const matches = (text: string, pattern: RegExp) => [...new Set([...text.matchAll(pattern)].map((match) => match[1] ?? match[0]))];

const scratch = Scratch.forFile();
const scraped = { gateway: "", host: "" };
const monitored = await render(...TRIAL, ...set({ monitoring: { serviceMonitor: true, alerts: true } }));
const { spec: ruleFile } = find(monitored, "PrometheusRule", "remuda");
const rules = ruleFile?.groups?.flatMap((group) => group.rules) ?? [];
const queries = (JSON.parse(await read("deploy/grafana.json")) as Dashboard).panels.flatMap(({ targets }) => targets ?? []);

beforeAll(async () => {
  const cluster = await Cluster.migrated(scratch);
  const [host, gateway] = [await cluster.start("host"), await cluster.start("gateway")];
  // A series with a `method` or a `tool` appears at its first use.
  const session = await Person.withToken(Site.local(gateway.port), await cluster.token()).create();
  await session.bash("true");
  session.close();
  Object.assign(scraped, { gateway: await metrics(gateway.ops), host: await metrics(host.ops) });
});

const series = (name: string) => `${scraped.gateway}\n${scraped.host}`.split("\n").filter((line) => line.split(/[{ ]/)[0] === name);

test.each(["gateway", "host"] as const)("promtool accepts a %s's metrics", async (role) => {
  expect(scraped[role]).toContain("remuda_build_info");
  const promtool = new Program(["promtool", "check", "metrics"], { input: scraped[role] });
  expect([await promtool.ended, promtool.log]).toEqual([0, ""]);
});

test("promtool accepts the rules, as they are and as the chart narrows them", async () => {
  const output = await run(["promtool", "check", "rules", ALERTS, await scratch.file("rules.json", JSON.stringify(ruleFile))]);
  expect(output.match(/SUCCESS: \d+ rules/g)).toEqual(Array(2).fill(`SUCCESS: ${rules.length} rules`));
  for (const { expr } of rules) expect(expr).toContain('namespace="agents",job=~"remuda-(gateway|host)-ops"');
});

test("each alert fires when it should, and has advice in the manual", async () => {
  const names = rules.map(({ alert }) => alert).sort();
  expect(await run(["promtool", "test", "rules", join(ROOT, "tests/deploy/alerts.yaml")])).toContain("SUCCESS");
  expect(matches(await read("tests/deploy/alerts.yaml"), /alertname="(Remuda\w+)"/g).sort()).toEqual(names);
  expect(matches(await read("docs/operating.md"), /^\| `(Remuda\w+)`/gm).sort()).toEqual(names);
});

test("the dashboard's queries are valid PromQL", async () => {
  const asRules = queries.map(({ expr }, index) => ({ record: `query_${index}`, expr: expr.replaceAll("$__rate_interval", "1m").replaceAll("$namespace", ".*") }));
  const file = await scratch.file("queries.json", JSON.stringify({ groups: [{ name: "dashboard", rules: asRules }] }));
  expect(await run(["promtool", "check", "rules", file])).toContain(`SUCCESS: ${queries.length} rules`);
});

test("every metric, label and outcome that the dashboard and the rules name exists", () => {
  const missing = [...queries, ...rules].flatMap(({ expr }) =>
    matches(expr, /remuda_\w+/g).flatMap((name) => {
      const labels = matches(expr, / by \(([^)]*)\)/g).flatMap((list) => list.split(", ").map((label) => `${label}="`));
      const outcomes = matches(expr, /outcome=~?"([^"]*)"/g).flatMap((list) => list.split("|"));
      // A call's series appears with its first such outcome, and none has failed here.
      const values = name.startsWith("remuda_call_") ? outcomes.map(() => 'outcome="') : outcomes.map((outcome) => `outcome="${outcome}"`);
      return [name, ...labels, ...values].filter((part) => !series(name).some((line) => line.includes(part))).map((part) => `${name}: ${part}`);
    }),
  );
  expect(missing).toEqual([]);
});

test("the manual lists exactly the metrics that nodes serve", async () => {
  const served = matches(`${scraped.gateway}\n${scraped.host}`, /^# TYPE (remuda_\w+)/gm);
  expect(matches(await read("docs/operating.md"), /`(remuda_\w+)[`{]/g).sort()).toEqual(served.sort());
});

test("the ServiceMonitor selects the Services of both roles' metrics", () => {
  const withMetrics = monitored.filter(({ kind, spec }) => kind === "Service" && spec?.ports?.some(({ name }) => name === "ops"));
  expect(find(monitored, "ServiceMonitor", "remuda").spec).toMatchObject({
    selector: { matchExpressions: [{ values: withMetrics.map(({ metadata }) => metadata.labels?.["app.kubernetes.io/component"]) }] },
    endpoints: [{ port: "ops" }],
  });
});
