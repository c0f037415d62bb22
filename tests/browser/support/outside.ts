import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";

/** A second name for the site, which no rule allows, so that a connection to it needs an approval. */
export const UNLISTED_NAME = "docs.test";

const PAGE = "<h1>Hello</h1><p>&lt;img src=page&gt;</p>";
const RESULTS = [
  { url: "https://docs.example/a", title: "A <b>page</b>", content: "About <img src=snippet>" },
  { url: "javascript:void(0)", title: "Not a link", content: "" },
];
const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" };

/** The world outside, on loopback: a page at `/`, a search engine at `/search`, and a git repository at `/app.git`. */
export async function serveOutside(directory: string): Promise<{ url: string; flags: string[]; close: () => void }> {
  await makeRepository(join(directory, "app.git"));
  const server = createServer((request, response) => {
    const url = new URL(request.url ?? "/", "http://outside");
    if (url.pathname.startsWith("/app.git/")) void gitBackend(directory, url, request, response);
    else if (url.pathname === "/search") response.setHeader("content-type", "application/json").end(JSON.stringify({ results: RESULTS }));
    else response.writeHead(url.pathname === "/" ? 200 : 404, { "content-type": "text/html" }).end(url.pathname === "/" ? PAGE : "Nothing here");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `http://${address}`;
  return { url, flags: ["--allow-hosts", address, "--resolve", `${UNLISTED_NAME}=127.0.0.1`, "--search-url", `${url}/`], close: () => server.close() };
}

async function makeRepository(cwd: string): Promise<void> {
  await mkdir(cwd);
  await writeFile(join(cwd, "README.md"), "# App\n");
  for (const args of [["init", "-b", "main"], ["add", "."], ["commit", "-m", "Start"], ["config", "http.receivepack", "true"]]) {
    await promisify(execFile)("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd, env: GIT_ENV });
  }
}

/** Runs `git http-backend`, which speaks CGI. */
async function gitBackend(root: string, url: URL, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { stdin, stdout } = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      ...GIT_ENV,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
      REQUEST_METHOD: request.method,
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    },
  });
  request.pipe(stdin);
  const output = await buffer(stdout);
  const split = output.indexOf("\r\n\r\n");
  for (const [name = "", value = ""] of output.toString("utf8", 0, split).split("\r\n").map((line) => line.split(": "))) {
    if (name === "Status") response.statusCode = parseInt(value);
    else response.setHeader(name, value);
  }
  response.end(output.subarray(split + 4));
}
