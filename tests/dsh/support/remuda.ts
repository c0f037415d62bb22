import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { inject } from "vitest";
import { BINARY, cleanEnv } from "../../browser/support/processes";
import type { Site } from "../../browser/support/server";
import { Api, endings, type Logged, until } from "./api";

const run = (args: string[]) => promisify(execFile)(BINARY, args, { env: cleanEnv });

/** A new person, alone in a new tenant. */
export class Remuda extends Api {
  private constructor(url: string, private readonly token: string) {
    super(url, { authorization: `Bearer ${token}` });
  }

  static async join({ config, url }: Site = inject("server")): Promise<Remuda> {
    const { stdout } = await run(["admin", "token", "--config", config, "--tenant", `team-${randomUUID().slice(0, 8)}`, "--user", "ann@example.com"]);
    return new Remuda(url, stdout.trim());
  }

  command(...args: string[]): Promise<{ stdout: string; stderr: string }> {
    return run([...args, "--url", this.url, "--token", this.token]);
  }

  /** Runs `remuda import` on what holds one session. */
  async import(path: string): Promise<{ sessionId: string; warnings: string[] }> {
    const { stdout, stderr } = await this.command("import", path);
    return { sessionId: stdout.trim().replace(/^\S*\//, ""), warnings: stderr.trim().split("\n").slice(1) };
  }

  async events(sessionId: string): Promise<Logged[]> {
    const { records } = await this.call<{ records: { event: Logged }[] }>("session/page", { address: { kind: "session", sessionId }, maxMessages: 500 });
    return records.map(({ event }) => event);
  }

  until(sessionId: string, type: string, count: number): Promise<Logged[]> {
    return until(() => this.events(sessionId), type, count);
  }

  /** Prompts, and gives the log once that turn has ended. */
  async turn(sessionId: string, text: string, ...parts: object[]): Promise<Logged[]> {
    const ended = endings(await this.events(sessionId)).length;
    await this.prompt(sessionId, text, ...parts);
    return this.until(sessionId, "turn/end", ended + 1);
  }
}
