import { chmod, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { BINARY, ROOT } from "../../browser/support/processes";
import { type Container, find, type Manifest, type PodSpec, type Probe, templateOf } from "./chart";
import { answers, freePort, listening } from "./network";
import { type Env, type Options, PATH, type Program, run } from "./programs";
import type { Scratch } from "./scratch";
import { startPostgres } from "./stores";

/** Stands for a pod's address until a port is put with it. Nothing connects to it. */
const POD_IP = "pod-ip.invalid";

/** Kubernetes' `$(NAME)`, which stays as it is if there is no such variable. */
const expand = (text: string, env: Env) => text.replace(/\$\((\w+)\)/g, (whole, name: string) => env[name] ?? whole);

/**
 * Runs rendered pods as local processes. Commands, variables and probes are the manifests' own, except that each
 * container port and Service becomes a port of 127.0.0.1, and each mount a directory.
 */
export class Kubelet {
  /** From `service:port` to the local port, which the first pod behind that Service gets. */
  private readonly services = new Map<string, number>();
  private readonly started = new Set<string>();

  private constructor(
    readonly scratch: Scratch,
    private readonly manifests: Manifest[],
    readonly image: { bin: string; entrypoint: string[] },
  ) {}

  static async load(scratch: Scratch, manifests: Manifest[]): Promise<Kubelet> {
    const dockerfile = await readFile(join(ROOT, "deploy/Dockerfile"), "utf8");
    const entrypoint = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(dockerfile)?.[1] ?? "") as string[];
    const kubelet = new Kubelet(scratch, manifests, { bin: await scratch.bin(BINARY, "remuda"), entrypoint });
    for (const { metadata, spec } of manifests.filter(({ kind }) => kind === "Service")) {
      for (const { port } of spec?.ports ?? []) kubelet.services.set(`${metadata.name}:${port}`, await freePort());
    }
    return kubelet;
  }

  service(address: string): number {
    const port = this.services.get(address);
    if (port === undefined) throw new Error(`there is no Service at ${address}`);
    return port;
  }

  secret(name: string): Env {
    const entries = Object.entries(find(this.manifests, "Secret", name).data ?? {});
    return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, "base64").toString()]));
  }

  async create(component: string): Promise<Pod> {
    const { metadata, spec } = templateOf(this.manifests, component);
    const first = !this.started.has(component);
    this.started.add(component);
    const selects = (selector = {}) => Object.entries(selector).every(([label, value]) => metadata.labels[label] === value);
    const fronts = this.manifests.filter(({ kind, spec }) => first && kind === "Service" && selects(spec?.selector));
    const served = fronts.flatMap(({ metadata, spec }) => (spec?.ports ?? []).map(({ port, targetPort }) => ({ targetPort, address: `${metadata.name}:${port}` })));

    const ports = new Map<string, number>();
    const local = new Map([...this.services].map(([address, port]) => [address, `127.0.0.1:${port}`]));
    for (const { name, containerPort } of spec.containers[0].ports ?? []) {
      const front = served.find(({ targetPort }) => targetPort === name);
      const port = front ? this.service(front.address) : await freePort();
      ports.set(name, port);
      for (const host of ["0.0.0.0", POD_IP]) local.set(`${host}:${containerPort}`, `127.0.0.1:${port}`);
      // For programs that take the address and the port apart.
      local.set(`${containerPort}`, `${port}`).set("0.0.0.0", "127.0.0.1");
    }
    for (const { name, mountPath } of spec.containers[0].volumeMounts ?? []) local.set(mountPath, await this.volume(spec, name));
    return new Pod(this, spec, ports, local);
  }

  private async volume(spec: PodSpec, name: string): Promise<string> {
    const directory = await this.scratch.directory(name, spec.securityContext.runAsUser);
    const secret = spec.volumes?.find((volume) => volume.name === name)?.secret;
    for (const [key, value] of Object.entries(secret ? this.secret(secret.secretName) : {})) {
      await writeFile(join(directory, key), value);
      await chmod(join(directory, key), 0o644);
    }
    return directory;
  }
}

export class Pod {
  /** Each container that has started, the main one last. */
  readonly programs: Program[] = [];
  private readonly main: Container;

  constructor(
    private readonly kubelet: Kubelet,
    private readonly spec: PodSpec,
    private readonly ports: Map<string, number>,
    private readonly local: Map<string, string>,
  ) {
    [this.main] = spec.containers;
  }

  get log(): string {
    return this.programs.at(-1)?.log ?? "";
  }

  port(name: string): number {
    const port = this.ports.get(name);
    if (port === undefined) throw new Error(`${this.main.name} has no port ${name}`);
    return port;
  }

  /** Resolves when every probe passes or, with no probe, when the container has exited with 0. */
  async run(): Promise<this> {
    for (const container of this.spec.initContainers ?? []) await this.launch(container).succeeded();
    const probes = [this.main.startupProbe, this.main.readinessProbe, this.main.livenessProbe].filter((probe) => probe !== undefined);
    if (this.main.image.startsWith("postgres:")) {
      // That image's entry point is not here.
      const { POSTGRES_USER: user, POSTGRES_PASSWORD: password } = this.environment(this.main);
      await startPostgres(this.kubelet.scratch, { port: this.port("postgres"), user, password, args: this.main.args });
      await this.exec(...(this.main.readinessProbe?.exec?.command ?? []).map((word) => this.localize(word)));
      return this;
    }
    const program = this.launch(this.main);
    for (const probe of probes) await program.until(() => this.passes(probe));
    if (probes.length === 0) await program.succeeded();
    return this;
  }

  /** As `kubectl exec`. */
  exec(...command: string[]): Promise<string> {
    return run(command, this.options(this.main));
  }

  /** As `kubectl delete`. Resolves with the exit code. */
  async delete(): Promise<number | string | undefined> {
    const hook = this.main.lifecycle?.preStop.sleep.seconds ?? 0;
    await pause(hook * 1000);
    return this.programs.at(-1)?.stop((this.spec.terminationGracePeriodSeconds ?? 30) - hook);
  }

  private passes({ httpGet, tcpSocket }: Probe): Promise<boolean> {
    return httpGet ? answers(this.port(httpGet.port), httpGet.path) : listening(this.port(tcpSocket?.port ?? ""));
  }

  private launch(container: Container): Program {
    const options = this.options(container);
    const words = [...(container.command ?? this.kubelet.image.entrypoint), ...(container.args ?? [])];
    const program = this.kubelet.scratch.start(words.map((word) => expand(this.localize(word), options.env ?? {})), options);
    this.programs.push(program);
    return program;
  }

  private options(container: Container): Options {
    // Other images' programs may lie where only the test's own user can reach them.
    const user = /(^|\/)remuda:/.test(container.image) ? this.spec.securityContext.runAsUser : undefined;
    // tini is not the first process here, and would say so.
    return { user, env: { ...this.environment(container), PATH: `${this.kubelet.image.bin}:${PATH}`, TINI_SUBREAPER: "1" } };
  }

  private environment(container: Container): Env {
    const env: Env = this.spec.enableServiceLinks === false ? {} : { REMUDA_GATEWAY_PORT: "tcp://service-ip.invalid:7420" };
    for (const { secretRef } of container.envFrom ?? []) Object.assign(env, this.kubelet.secret(secretRef.name));
    for (const { name, value, valueFrom } of container.env ?? []) {
      const reference = valueFrom?.secretKeyRef;
      const found = reference ? this.kubelet.secret(reference.name)[reference.key] : valueFrom?.fieldRef?.fieldPath === "status.podIP" ? POD_IP : value;
      if (found !== undefined) env[name] = value === undefined ? found : this.localize(expand(found, env));
      else if (!reference?.optional) throw new Error(`${name} has no value`);
    }
    return env;
  }

  /** In one pass, the longest first, and never inside a word or a path. */
  private localize(text: string): string {
    const known = [...this.local.keys()].sort((a, b) => b.length - a.length).map((key) => key.replaceAll(".", "\\."));
    if (known.length === 0) return text;
    const localized = text.replace(new RegExp(`(?<![\\w.-])(${known.join("|")})(?![\\w-])`, "g"), (found) => this.local.get(found) ?? found);
    if (/0\.0\.0\.0|\[::\]/.test(localized)) throw new Error(`${text} would listen beyond loopback`);
    return localized;
  }
}
