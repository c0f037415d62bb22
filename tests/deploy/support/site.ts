import { once } from "node:events";
import http, { type ClientRequest, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export async function answerTo(request: ClientRequest): Promise<Answer> {
  const [response] = (await once(request, "response")) as [IncomingMessage];
  return { status: response.statusCode ?? 0, headers: response.headers, body: await buffer(response) };
}

/** A public URL, reached at a port of 127.0.0.1 whatever its host is. */
export class Site {
  constructor(
    readonly url: string,
    private readonly port = Number(new URL(url).port),
    private readonly ca?: string,
  ) {}

  static local(port: number): Site {
    return new Site(`http://127.0.0.1:${port}/`);
  }

  begin(method: string, relative: string, headers: Record<string, string> = {}): ClientRequest {
    const url = new URL(relative, this.url);
    const options = { method, host: "127.0.0.1", port: this.port, path: url.pathname + url.search, headers: { host: url.host, ...headers } };
    return (url.protocol === "https:" ? https : http).request({ ...options, ca: this.ca, agent: false });
  }

  send(method: string, relative: string, headers?: Record<string, string>, body?: string | Buffer): Promise<Answer> {
    return answerTo(this.begin(method, relative, headers).end(body));
  }
}
