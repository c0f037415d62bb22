import { randomUUID } from "node:crypto";
import type { Manifest } from "./chart";
import { certificate, freePort, listening } from "./network";
import { type Env, run } from "./programs";
import type { Scratch } from "./scratch";
import { Site } from "./site";

/** A real kube-apiserver with no node and no controller: it validates, admits and stores, and runs nothing. */
export class ApiServer {
  private constructor(private readonly env: Env) {}

  static async start(scratch: Scratch): Promise<ApiServer> {
    const [client, peer, port] = [await freePort(), await freePort(), await freePort()];
    const [clientUrl, peerUrl, server] = [`http://127.0.0.1:${client}`, `http://127.0.0.1:${peer}`, `https://127.0.0.1:${port}`];
    const etcd = scratch.start([
      "etcd", `--data-dir=${await scratch.directory("etcd")}`, "--unsafe-no-fsync",
      `--listen-client-urls=${clientUrl}`, `--advertise-client-urls=${clientUrl}`,
      `--listen-peer-urls=${peerUrl}`, `--initial-advertise-peer-urls=${peerUrl}`, `--initial-cluster=default=${peerUrl}`,
    ]);
    await etcd.until(() => listening(client));

    const [token, { cert, key, pem }] = [randomUUID(), await certificate(scratch, "localhost")];
    const command = [
      "kube-apiserver", `--etcd-servers=${clientUrl}`, `--secure-port=${port}`,
      "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
      `--tls-cert-file=${cert}`, `--tls-private-key-file=${key}`, "--service-cluster-ip-range=10.96.0.0/16",
      `--token-auth-file=${await scratch.file("tokens", `${token},tester,1,system:masters\n`)}`, "--authorization-mode=RBAC",
      `--service-account-key-file=${cert}`, `--service-account-signing-key-file=${key}`, `--service-account-issuer=${server}`,
    ];
    const ready = () => new Site(server, port, pem).send("GET", "/readyz", { authorization: `Bearer ${token}` });
    await scratch.start(command, {}, "SIGKILL").until(() => ready().then(({ status }) => status === 200, () => false));

    const config = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: "test", cluster: { server, "certificate-authority": cert } }],
      users: [{ name: "test", user: { token } }],
      contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
      "current-context": "test",
    };
    return new ApiServer({ KUBECONFIG: await scratch.file("kubeconfig", JSON.stringify(config)), HOME: await scratch.directory("home") });
  }

  helm(...args: string[]): Promise<string> {
    return run(["helm", ...args], { env: this.env });
  }

  kubectl(args: string[], input?: object): Promise<string> {
    return run(["kubectl", ...args], { env: this.env, input: input && JSON.stringify(input) });
  }

  /** With the account that a controller would add, and a pod security level to enforce. */
  async namespace(name: string, level: "privileged" | "restricted"): Promise<void> {
    const metadata = { name, labels: { "pod-security.kubernetes.io/enforce": level } };
    await this.kubectl(["create", "-f", "-"], { apiVersion: "v1", kind: "Namespace", metadata });
    await this.kubectl(["create", "serviceaccount", "default", "-n", name]);
  }

  async list(namespace: string, kinds: string): Promise<Manifest[]> {
    return (JSON.parse(await this.kubectl(["get", kinds, "-n", namespace, "-o", "json"])) as { items: Manifest[] }).items;
  }
}
