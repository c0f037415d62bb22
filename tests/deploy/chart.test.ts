import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BINARY } from "../browser/support/processes";
import { CHART, find, PRODUCTION, render, set, templateOf, TRIAL } from "./support/chart";
import { run } from "./support/programs";

const variables = async (component: string, ...flags: string[]) => {
  const env = templateOf(await render(...flags), component).spec.containers[0].env ?? [];
  return Object.fromEntries(env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom]));
};

test.each([["trial", TRIAL], ["production", PRODUCTION]])("helm lint accepts the %s values", async (_, values) => {
  expect(await run(["helm", "lint", "--strict", "--kube-version", "1.33.0", CHART, ...values], { env: { HOME: "/nonexistent" } })).toContain("0 chart(s) failed");
});

test("the chart's version is the binary's", async () => {
  const version = (await run([BINARY, "--version"])).trim().split(" ").at(-1) ?? "";
  expect(await readFile(join(CHART, "Chart.yaml"), "utf8")).toContain(`\nappVersion: ${version}\n`);
});

test("production has no store and no secret of its own, and leaves replicas to the autoscalers", async () => {
  const manifests = await render(...PRODUCTION);
  expect(manifests.filter(({ kind }) => kind !== "Job").map(({ kind, metadata }) => `${kind} ${metadata.name}`).sort()).toEqual([
    "Deployment remuda-gateway", "Deployment remuda-host",
    "HorizontalPodAutoscaler remuda-gateway", "HorizontalPodAutoscaler remuda-host",
    "Ingress remuda-gateway",
    "NetworkPolicy remuda-gateway", "NetworkPolicy remuda-host",
    "PodDisruptionBudget remuda-gateway", "PodDisruptionBudget remuda-host",
    "Service remuda-gateway", "Service remuda-gateway-ops", "Service remuda-host-ops",
    "ServiceAccount remuda-host",
  ]);
  expect(find(manifests, "Deployment", "remuda-host").spec).not.toHaveProperty("replicas");
});

test("the Ingress routes the public URL's host and prefix", async () => {
  const manifests = await render(...PRODUCTION, ...set({ publicUrl: "https://Tools.example.com:8443/agents/" }));
  expect(find(manifests, "Ingress", "remuda-gateway").spec).toMatchObject({
    tls: [{ hosts: ["tools.example.com"], secretName: "remuda-tls" }],
    rules: [{ host: "tools.example.com", http: { paths: [{ path: "/agents" }] } }],
  });
});

test("a host's grace period outlasts its drain", async () => {
  const { spec } = templateOf(await render(...TRIAL, ...set({ "host.drainSeconds": 600 })), "host");
  expect(spec.containers[0].env).toContainEqual({ name: "REMUDA_DRAIN_GRACE", value: "600s" });
  expect(spec.terminationGracePeriodSeconds).toBeGreaterThan(600);
});

test("only nodes reach a host's gRPC port, and only the named peers its metrics", async () => {
  expect(find(await render(...PRODUCTION), "NetworkPolicy", "remuda-host").spec).toMatchObject({
    ingress: [
      { ports: [{ port: 7430 }], from: [{ podSelector: { matchExpressions: [{ values: ["gateway", "host"] }] } }] },
      { ports: [{ port: 7431 }], from: [{ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "monitoring" } } }] },
    ],
  });
});

test("given variables win, and may be numbers, lists and references", async () => {
  const valueFrom = { secretKeyRef: { name: "lab", key: "key" } };
  const own = { REMUDA_MODEL_CONTEXT: 1_000_000, REMUDA_MODELS: [{ model: "small" }], LAB_KEY: { valueFrom }, REMUDA_LOG_LEVEL: "debug" };
  expect(await variables("host", ...TRIAL, ...set({ env: { REMUDA_LOG_LEVEL: "warn", REMUDA_NODE_TLS: false }, "host.env": own }))).toMatchObject({
    REMUDA_MODEL_CONTEXT: "1000000",
    REMUDA_MODELS: '[{"model":"small"}]',
    LAB_KEY: valueFrom,
    REMUDA_LOG_LEVEL: "debug",
    REMUDA_NODE_TLS: "false",
  });
});

test("an IPv6 pod advertises its address in brackets", async () => {
  expect(await variables("host", ...TRIAL, ...set({ ipv6: true }))).toMatchObject({ REMUDA_ADVERTISE: "[$(POD_IP)]:7430", REMUDA_LISTEN: "[::]:7430" });
});

test("the OIDC values become settings that the gateway has", async () => {
  const oidc = { issuer: "https://id.example.com", clientId: "remuda", existingSecret: "oidc", rules: [{ domain: "acme.com", tenant: "acme" }] };
  const given = Object.entries(await variables("gateway", ...PRODUCTION, ...set({ oidc }))).filter(([name]) => name.includes("OIDC"));
  expect(Object.fromEntries(given)).toEqual({
    REMUDA_OIDC_ISSUER: oidc.issuer,
    REMUDA_OIDC_CLIENT_ID: "remuda",
    REMUDA_OIDC_CLIENT_SECRET: { secretKeyRef: { name: "oidc", key: "REMUDA_OIDC_CLIENT_SECRET" } },
    REMUDA_OIDC_RULES: JSON.stringify(oidc.rules),
  });
  const help = await run([BINARY, "gateway", "--help"]);
  for (const [name] of given) expect(help).toContain(name.replace("REMUDA", "-").replaceAll("_", "-").toLowerCase());
});

describe("a mistake in the values is named", () => {
  test.each([
    [{ "image.repository": "" }, "set image.repository"],
    [{ "host.replica": 3 }, "replica"],
    [{ publicUrl: "remuda.example.com" }, "publicUrl"],
    [{ "ingress.enabled": true }, "the Ingress needs publicUrl"],
    [{ "oidc.issuer": "https://id.example.com" }, "oidc needs publicUrl"],
    [{ "model.name": "gpt" }, "model.name needs model.url"],
  ])("%j", async (values, message) => {
    // The error quotes the command, so only what follows Helm's own "Error" counts.
    await expect(render(...set({ "image.repository": "remuda", ...values }))).rejects.toThrow(new RegExp(`Error: [^]*${message}`));
  });
});
