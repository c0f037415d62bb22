import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { freeAddress } from "../../browser/support/processes";
import { run } from "./programs";
import type { Scratch } from "./scratch";

const taken = new Set<number>();

/** Never the same twice, since a port may be chosen long before it is bound. */
export async function freePort(): Promise<number> {
  const port = Number((await freeAddress()).split(":")[1]);
  return taken.has(port) ? freePort() : (taken.add(port), port);
}

export function listening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(() => true, () => false)
    .finally(() => socket.destroy());
}

export function answers(port: number, path: string): Promise<boolean> {
  return fetch(`http://127.0.0.1:${port}${path}`).then(({ ok }) => ok, () => false);
}

export const metrics = async (port: number) => (await fetch(`http://127.0.0.1:${port}/metrics`)).text();

/** The sum of the series whose line starts so. */
export async function metric(port: number, start: string): Promise<number> {
  const lines = (await metrics(port)).split("\n").filter((line) => line.startsWith(start));
  return lines.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

/** A self-signed certificate for a name and for 127.0.0.1. */
export async function certificate(scratch: Scratch, name: string): Promise<{ cert: string; key: string; pem: string }> {
  const directory = await scratch.directory("tls");
  const [cert, key] = [join(directory, "cert.pem"), join(directory, "key.pem")];
  const subject = ["-subj", `/CN=${name}`, "-addext", `subjectAltName=DNS:${name},IP:127.0.0.1`];
  await run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-keyout", key, "-out", cert, ...subject]);
  return { cert, key, pem: await readFile(cert, "utf8") };
}
