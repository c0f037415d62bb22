export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

/** A benchmark prints its figure and never fails on it. */
export function report(what: string, figure: string): void {
  process.stdout.write(`${what.padEnd(64)}${figure}\n`);
}
