import { once } from "node:events";
import { createServer, type IncomingMessage, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import { onTestFinished } from "vitest";
import type { Api } from "./api";

/** One origin for the test's time: `/api` is the gateway, and all else is dsh. It adds each one's credential, and changes no body. */
export async function proxy(dsh: Api, gateway: Api): Promise<string> {
  const pass = ({ url = "/", method, headers }: IncomingMessage) => {
    const target = url.startsWith("/api/") ? gateway : dsh;
    const { host, hostname, port } = new URL(target.url);
    return forward({ hostname, port, path: url, method, agent: false, headers: { ...headers, host, ...target.headers } });
  };
  const server = createServer((request, response) => {
    const onward = pass(request).on("error", () => response.destroy());
    onward.on("response", (answer) => pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => onward.destroy()));
    request.pipe(onward);
  });
  server.on("upgrade", (request, socket) => {
    const onward = pass(request).on("error", () => socket.destroy()).on("response", () => socket.destroy());
    socket.on("error", () => onward.destroy());
    onward.end().on("upgrade", ({ headers }, upstream, head) => {
      const fields = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
      socket.write(`HTTP/1.1 101 Switching Protocols\r\n${fields.join("")}\r\n`);
      socket.write(head);
      pipeline(socket, upstream, socket, () => upstream.destroy());
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
