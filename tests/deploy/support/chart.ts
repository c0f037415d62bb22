import { join } from "node:path";
import { ROOT } from "../../browser/support/processes";
import { run } from "./programs";

export const CHART = join(ROOT, "helm/remuda");
export const TRIAL = ["--set", "image.repository=remuda"];
export const PRODUCTION = ["--values", join(CHART, "values-production.yaml")];
export const set = (values: Record<string, unknown>) => Object.entries(values).flatMap(([key, value]) => ["--set-json", `${key}=${JSON.stringify(value)}`]);

/** The fields of Kubernetes' objects that the tests read. */
export interface Manifest {
  kind: string;
  metadata: { name: string; labels?: Record<string, string> };
  data?: Record<string, string>;
  spec?: {
    replicas?: number;
    template?: { metadata: { labels: Record<string, string> }; spec: PodSpec };
    volumeClaimTemplates?: { metadata: { name: string } }[];
    selector?: Record<string, unknown>;
    ports?: { name: string; port: number; targetPort: string }[];
    groups?: { rules: { alert: string; expr: string }[] }[];
  };
}

export interface PodSpec {
  initContainers?: Container[];
  containers: [Container];
  volumes?: { name: string; secret?: { secretName: string } }[];
  securityContext: { runAsUser: number };
  terminationGracePeriodSeconds?: number;
  enableServiceLinks?: boolean;
}

export interface Container {
  name: string;
  image: string;
  command?: string[];
  args?: string[];
  env?: Variable[];
  envFrom?: { secretRef: { name: string } }[];
  ports?: { name: string; containerPort: number }[];
  volumeMounts?: { name: string; mountPath: string }[];
  lifecycle?: { preStop: { sleep: { seconds: number } } };
  startupProbe?: Probe;
  readinessProbe?: Probe;
  livenessProbe?: Probe;
}

export interface Variable {
  name: string;
  value?: string;
  valueFrom?: { secretKeyRef?: { name: string; key: string; optional?: boolean }; fieldRef?: { fieldPath: string } };
}

export interface Probe {
  httpGet?: { path: string; port: string };
  tcpSocket?: { port: string };
  exec?: { command: string[] };
}

const OFFLINE = { KUBECONFIG: "/dev/null", HOME: "/nonexistent" };

/** What the release `remuda` would be, with no cluster. */
export async function render(...flags: string[]): Promise<Manifest[]> {
  const input = await run(["helm", "template", "remuda", CHART, "--namespace", "agents", "--kube-version", "1.33.0", ...flags], { env: OFFLINE });
  // An empty patch makes kubectl a converter from YAML to JSON.
  const lines = await run(["kubectl", "patch", "--local", "-f", "-", "--type=merge", "-p", "{}", "-o", 'jsonpath={@}{"\\n"}'], { env: OFFLINE, input });
  return lines.trim().split("\n").map((line) => JSON.parse(line) as Manifest);
}

export function find(manifests: Manifest[], kind: string, name: string): Manifest {
  const found = manifests.find((manifest) => manifest.kind === kind && manifest.metadata.name === name);
  if (!found) throw new Error(`there is no ${kind} ${name}`);
  return found;
}

export function templateOf(manifests: Manifest[], component: string) {
  const found = manifests.map(({ spec }) => spec?.template).find((template) => template?.metadata.labels["app.kubernetes.io/component"] === component);
  if (!found) throw new Error(`no workload runs ${component}`);
  return found;
}
