import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { type Browser, type BrowserContext, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, inject } from "vitest";
import { cleanEnv } from "./server";
import { Tab } from "./tab";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings", "--no-proxy-server"];
/** No name resolves, so the browser can reach nothing but the loopback servers of the test. */
const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";

let browser: Browser;
const problems: string[] = [];

beforeAll(async () => {
  const executablePath = (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, "chromium")).find(existsSync);
  if (!executablePath) throw new Error("chromium is not on PATH");
  browser = await chromium.launch({ executablePath, args: [...QUIET, LOOPBACK_ONLY] });
});

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(problems.splice(0)).toEqual([]);
});

afterAll(() => browser.close());

/** An uncaught error, a breach of the Content-Security-Policy or a request to another host fails the test. */
async function newContext(options: BrowserContextOptions): Promise<BrowserContext> {
  const context = await browser.newContext({ locale: "en-US", ...options });
  context.setDefaultTimeout(20_000);
  context.on("weberror", (error) => problems.push(String(error.error())));
  context.on("console", (line) => line.text().includes("Content Security Policy") && problems.push(line.text()));
  context.on("request", (request) => new URL(request.url()).hostname === "127.0.0.1" || problems.push(request.url()));
  // Loopback counts as secure, so what plain HTTP lacks elsewhere is taken away here.
  await context.addInitScript(() => {
    Reflect.deleteProperty(Crypto.prototype, "randomUUID");
    Reflect.deleteProperty(Navigator.prototype, "clipboard");
  });
  return context;
}

/** Opens an address in a browser that has no cookies yet. */
export async function visit(url: string, options: BrowserContextOptions = {}): Promise<Tab> {
  const page = await (await newContext(options)).newPage();
  await page.goto(url);
  return new Tab(page);
}

/** The start page of a new person. */
export async function signIn(options: BrowserContextOptions = {}): Promise<Tab> {
  const { binary, config, url } = inject("server");
  const flags = ["--config", config, "--public-url", url, "--tenant", randomUUID(), "--user", "ann@example.com"];
  const { stdout } = await promisify(execFile)(binary, ["admin", "link", ...flags], { env: cleanEnv });
  return visit(stdout.trim(), options);
}

/** Calls the API as the tab's person, without the page. */
export async function call<Value>({ page }: Tab, method: string, request: object): Promise<Value> {
  const { url } = inject("server");
  const data = { type: "client-request", rpcId: randomUUID(), method, payload: { args: { request } } };
  const response = await page.request.post(`${url}/api/${method}`, { data, headers: { origin: url } });
  const { result } = (await response.json()) as { result: { value: Value } };
  expect(result).toMatchObject({ ok: true });
  return result.value;
}
