import type { Scheduler } from "../runtime/notifier";

/** Runs nothing until the test says so. */
export class ManualScheduler implements Scheduler {
  private readonly microtasks: (() => void)[] = [];
  private readonly frames: (() => void)[] = [];

  microtask(run: () => void): void {
    this.microtasks.push(run);
  }

  frame(run: () => void): void {
    this.frames.push(run);
  }

  runMicrotasks(): void {
    for (const run of this.microtasks.splice(0)) run();
  }

  runFrame(): void {
    this.runMicrotasks();
    for (const run of this.frames.splice(0)) run();
  }
}
