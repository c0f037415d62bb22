/** How soon a change has to be seen. */
export type Publication = "immediate" | "animation-frame" | "none";

export interface Scheduler {
  microtask(run: () => void): void;
  frame(run: () => void): void;
}

const browserScheduler: Scheduler = {
  microtask: (run) => queueMicrotask(run),
  frame: (run) => void requestAnimationFrame(run),
};

/** Merges many changes into one call of `flush`. The most urgent request wins. */
export class Notifier {
  private dirty = false;
  private readonly waiting = { microtask: false, frame: false };

  constructor(
    private readonly flush: () => void,
    private readonly scheduler: Scheduler = browserScheduler,
  ) {}

  request(publication: Publication): void {
    if (publication === "none") return;
    this.dirty = true;
    const when = publication === "immediate" ? "microtask" : "frame";
    if (this.waiting[when]) return;
    this.waiting[when] = true;
    this.scheduler[when](() => {
      this.waiting[when] = false;
      if (this.dirty) this.now();
    });
  }

  /** For controlled inputs: React moves the caret if the value comes a tick after the keystroke. */
  now(): void {
    this.dirty = false;
    this.flush();
  }
}
