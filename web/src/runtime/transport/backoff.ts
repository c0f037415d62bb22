const FIRST_MS = 300;
const LONGEST_MS = 10_000;

/** Doubles with each failure. The jitter keeps the tabs of a restarted gateway from coming back together. */
export function backoff(failures: number): number {
  return Math.min(LONGEST_MS, FIRST_MS * 2 ** failures) * (0.5 + Math.random() / 2);
}
