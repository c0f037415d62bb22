import { beforeAll, expect, test } from "vitest";
import { ApiServer } from "./support/apiserver";
import { CHART, find, type Manifest, PRODUCTION, render, set, templateOf, TRIAL } from "./support/chart";
import { Scratch } from "./support/scratch";

const scratch = Scratch.forFile();
let api: ApiServer;

beforeAll(async () => {
  api = await ApiServer.start(scratch);
  for (const level of ["restricted", "privileged"] as const) {
    await api.namespace(level, level);
    await api.kubectl(["create", "serviceaccount", "remuda-host", "-n", level]);
  }
});

/** Asks for the pod that a controller would make. */
function admit(manifests: Manifest[], component: string, level: string): Promise<string> {
  const { metadata, spec } = templateOf(manifests, component);
  const claims = manifests.find((manifest) => manifest.spec?.template?.spec === spec)?.spec?.volumeClaimTemplates ?? [];
  const volumes = [...(spec.volumes ?? []), ...claims.map(({ metadata: { name } }) => ({ name, persistentVolumeClaim: { claimName: name } }))];
  const pod = { apiVersion: "v1", kind: "Pod", metadata: { ...metadata, name: component }, spec: { ...spec, volumes } };
  return api.kubectl(["create", "--dry-run=server", "-n", level, "-f", "-"], pod);
}

test.each([["trial", TRIAL], ["production", PRODUCTION]])("the %s values install, upgrade and roll back", async (namespace, values) => {
  await api.namespace(namespace, "privileged");
  const helm = (...args: string[]) => api.helm(...args, "--namespace", namespace);
  const state = async () => {
    const all = await api.list(namespace, "deployments,statefulsets,jobs,secrets");
    const jobs = all.filter(({ kind }) => kind === "Job");
    return {
      images: ["gateway", "host", "migrate"].map((component) => templateOf(all, component).spec.containers[0].image.split(":").at(-1)),
      jobs: jobs.map(({ metadata }) => metadata.name),
      secrets: all.filter(({ metadata }) => metadata.name === "remuda-generated").map(({ data }) => data),
      stores: all.filter(({ kind }) => kind === "StatefulSet").map(({ spec }) => spec?.template),
    };
  };

  await helm("install", "remuda", CHART, ...values, ...set({ "image.tag": "old" }));
  const installed = await state();
  expect(installed.images).toEqual(["old", "old", "old"]);
  expect(installed.secrets).toHaveLength(namespace === "trial" ? 1 : 0);

  await helm("upgrade", "remuda", CHART, ...values, ...set({ "image.tag": "new" }));
  const upgraded = await state();
  expect(upgraded).toEqual({ ...installed, images: ["new", "new", "new"], jobs: [expect.stringMatching(/^remuda-migrate-2-/)] });

  await helm("rollback", "remuda", "1");
  expect(await state()).toEqual(installed);

  await helm("uninstall", "remuda");
  await helm("install", "remuda", CHART, ...values);
  expect((await state()).secrets).toEqual(installed.secrets);
});

test("a secret that is being rotated survives an upgrade", async () => {
  await api.namespace("rotation", "privileged");
  await api.helm("install", "remuda", CHART, "-n", "rotation", ...TRIAL);
  const stringData = { REMUDA_SECRET: "new".repeat(11), REMUDA_OTHER_SECRET: "old".repeat(11) };
  await api.kubectl(["patch", "secret", "remuda-generated", "-n", "rotation", "-p", JSON.stringify({ stringData })]);
  const secret = async () => find(await api.list("rotation", "secrets"), "Secret", "remuda-generated").data;
  const patched = await secret();
  await api.helm("upgrade", "remuda", CHART, "-n", "rotation", ...TRIAL);
  expect(await secret()).toEqual(patched);
});

test("every optional part is accepted, under the longest name that Helm allows", async () => {
  await api.namespace("everything", "privileged");
  const claim = { spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "50Gi" } } } };
  const values = set({
    publicUrl: "https://example.com/agents",
    ipv6: true,
    "image.pullSecrets": ["pull"],
    volumes: [{ name: "ca", configMap: { name: "ca" } }],
    volumeMounts: [{ name: "ca", mountPath: "/etc/remuda/ca" }],
    ingress: { enabled: true, className: "nginx" },
    networkPolicy: { enabled: true, publicFrom: [{ podSelector: {} }], metricsFrom: [{ podSelector: {} }], egress: [{ ports: [{ port: 443 }] }] },
    gateway: { tlsSecret: "tls", autoscaling: { enabled: true }, service: { type: "LoadBalancer" }, maxUnavailable: "25%", podLabels: { team: "a" } },
    host: {
      runtimeClassName: "kata",
      autoscaling: { enabled: true, turnsPerPod: 40 },
      dataVolume: { ephemeral: { volumeClaimTemplate: claim } },
      nodeSelector: { pool: "agents" },
      tolerations: [{ key: "agents", operator: "Exists" }],
      seLinuxOptions: { type: "container_engine_t" },
    },
  });
  await api.helm("install", "n".repeat(53), CHART, "-n", "everything", ...TRIAL, ...values);
  const all = await api.list("everything", "deployments,hpa,networkpolicies");
  expect(templateOf(all, "host").spec).toMatchObject({ runtimeClassName: "kata", nodeSelector: { pool: "agents" } });
  expect(all.filter(({ kind }) => kind === "NetworkPolicy")).toHaveLength(7);
  expect(JSON.stringify(all.filter(({ kind }) => kind === "HorizontalPodAutoscaler"))).toContain("remuda_turns_running");
});

test("every pod but a host's meets the restricted level", async () => {
  const [trial, production] = [await render(...TRIAL), await render(...PRODUCTION)];
  for (const component of ["gateway", "migrate", "postgres", "redis", "s3", "model"]) expect(await admit(trial, component, "restricted")).toContain("created");
  for (const component of ["gateway", "migrate"]) expect(await admit(production, component, "restricted")).toContain("created");
});

async function violations(manifests: Manifest[]): Promise<string[] | undefined> {
  const refusal = await admit(manifests, "host", "restricted").catch(String);
  return refusal.split('"restricted:latest": ')[1]?.replace(/ \(.*?\)/g, "").trim().split(", ").sort();
}

test("a host's pod leaves the restricted level only by its /proc and its two profiles", async () => {
  const manifests = await render(...PRODUCTION);
  expect(await admit(manifests, "host", "privileged")).toContain("created");
  expect(await violations(manifests)).toEqual(["forbidden AppArmor profile", "procMount", "seccompProfile"]);
});

test("with profiles of the operator's own, only its /proc is left", async () => {
  const profile = { type: "Localhost", localhostProfile: "remuda" };
  expect(await violations(await render(...PRODUCTION, ...set({ "host.seccompProfile": profile, "host.appArmorProfile": profile })))).toEqual(["procMount"]);
});
