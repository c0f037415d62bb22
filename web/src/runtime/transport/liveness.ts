export const PATIENCE_MS = 10_000;

/** Finds out that a socket has died without closing: one quiet spell brings a probe, and a second one the verdict. */
export class Liveness {
  private state: "heard" | "quiet" | "probed" = "quiet";
  private timer: ReturnType<typeof setInterval> | undefined;

  constructor(
    private readonly probe: () => void,
    private readonly dead: () => void,
  ) {}

  start(): void {
    this.state = "quiet";
    this.timer = setInterval(() => this.check(), PATIENCE_MS);
  }

  heard(): void {
    this.state = "heard";
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private check(): void {
    const { state } = this;
    this.state = state === "heard" ? "quiet" : "probed";
    if (state === "quiet") this.probe();
    else if (state === "probed") this.dead();
  }
}
