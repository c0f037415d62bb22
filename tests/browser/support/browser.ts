import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { type Browser, type BrowserContext, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, inject, onTestFinished } from "vitest";
import { lag } from "./lag";
import { BINARY, cleanEnv, Yard } from "./processes";
import type { Site } from "./server";
import { Tab } from "./tab";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings", "--no-proxy-server"];
export const LAN_NAME = "remuda.lan";
/** No other name resolves, so the browser can reach nothing but the loopback servers of the test. */
const LOOPBACK_ONLY = `--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`;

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
  context.on("request", (request) => ["127.0.0.1", "localhost", LAN_NAME, ""].includes(new URL(request.url()).hostname) || problems.push(request.url()));
  if (process.env.TEST_LAG_MS) await context.addInitScript(lag, Number(process.env.TEST_LAG_MS));
  return context;
}

/** Opens an address in a browser that has no cookies yet. */
export async function visit(url: string, options: BrowserContextOptions = {}): Promise<Tab> {
  const page = await (await newContext(options)).newPage();
  await page.goto(url);
  return new Tab(page);
}

/** For processes that end with the test. */
export async function ownYard(): Promise<Yard> {
  const yard = await Yard.make();
  onTestFinished(() => yard.clear(), 60_000);
  return yard;
}

/** What `remuda admin` prints. */
export async function runAdmin({ config }: Site, command: string, ...flags: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(BINARY, ["admin", command, "--config", config, ...flags], { env: cleanEnv });
  return stdout.trim();
}

/** A credential, by default for a person who is in no other tenant. */
export function admin(command: "link" | "token", site: Site, tenant: string, role = "admin", user = `ann@${tenant}.example`): Promise<string> {
  return runAdmin(site, command, "--public-url", site.url, "--tenant", tenant, "--user", user, "--role", role);
}

export const newTenant = () => `team-${randomUUID().slice(0, 8)}`;

/** The start page of `name`@example.com in this tenant. */
export async function enter(tenant: string, name: string, role = "member"): Promise<Tab> {
  const tab = await visit(await admin("link", inject("server"), tenant, role, `${name}@example.com`));
  await tab.box.waitFor();
  return tab;
}

/** A link for a new person, alone in a new tenant. */
export function newLink(site: Site = inject("server"), role?: string): Promise<string> {
  return admin("link", site, newTenant(), role);
}

/** The start page of a new person. */
export async function signIn(options: BrowserContextOptions = {}, site?: Site): Promise<Tab> {
  return visit(await newLink(site), options);
}

/** Calls the API as the tab's person, without the page. */
export async function call<Value>({ page }: Tab, method: string, request: object): Promise<Value> {
  const url = new URL(page.url()).origin;
  const data = { type: "client-request", rpcId: randomUUID(), method, payload: { args: { request } } };
  const response = await page.request.post(`${url}/api/${method}`, { data, headers: { origin: url } });
  const { result } = (await response.json()) as { result: { value: Value } };
  expect(result).toMatchObject({ ok: true });
  return result.value;
}

export async function prompt(tab: Tab, sessionId: string, text: string, mode = "queue"): Promise<void> {
  await call(tab, "session/prompt", { sessionId, requestId: randomUUID(), mode, content: [{ type: "text", text }] });
}
