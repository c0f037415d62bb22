import { randomUUID } from "node:crypto";
import { expect, inject } from "vitest";

export type Act =
  | { think: string }
  | { say: string; perSecond?: number }
  | { words: number; perSecond?: number }
  | { gate: string }
  | { fail: number; times?: number; message?: string; retryAfter?: number }
  | { call: string; args: object };

/** A prompt that tells the scripted model what to do in each step of the turn. */
export function script(...steps: Act[][]): string {
  return `script:${JSON.stringify(steps)}`;
}

export const use = (call: string, args: object): Act => ({ call, args });

/** A command that waits until a file of this name is in the workspace. */
export const untilFile = (name: string) => `until [ -e ${name} ]; do sleep 0.05; done`;

/** What the act `words` says. */
export function words(count: number): string {
  return Array.from({ length: count }, (_, index) => `w${index}`).join(" ");
}

/** A place where the scripted model waits for the test. */
export class Gate {
  readonly act = { gate: randomUUID() };

  async open(): Promise<void> {
    const response = await fetch(`${inject("server").modelUrl}/gates/${this.act.gate}`, { method: "POST" });
    expect(response.ok).toBe(true);
  }
}
