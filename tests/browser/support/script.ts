import { randomUUID } from "node:crypto";
import { expect, inject } from "vitest";

type Act =
  | { think: string }
  | { say: string }
  | { words: number; perSecond?: number }
  | { gate: string }
  | { fail: number; times?: number }
  | { call: string; args: object };

/** A prompt that tells the scripted model what to do in each step of the turn. */
export function script(...steps: Act[][]): string {
  return `script:${JSON.stringify(steps)}`;
}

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
