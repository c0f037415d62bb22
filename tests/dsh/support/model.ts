import { once } from "node:events";
import { createServer, type IncomingMessage, request as post, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { inject } from "vitest";

interface ModelRequest {
  tools?: unknown[];
  messages: unknown[];
}

/** Stands between dsh and the scripted model, and keeps what dsh sent. */
export class ModelTap {
  /** The messages of each request that belongs to a turn, as JSON. */
  readonly requests: string[] = [];
  private readonly server = createServer((request, response) => void this.relay(request, response));

  async listen(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.url !== "/v1/messages") return void response.writeHead(404).end();
    const body = (await json(request)) as ModelRequest;
    if (body.tools?.length) this.requests.push(JSON.stringify(body.messages));
    post(`${inject("server").modelUrl}/messages`, { method: "POST" }, (answer) => answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)))
      .on("error", () => response.destroy())
      .end(JSON.stringify(body));
  }
}
