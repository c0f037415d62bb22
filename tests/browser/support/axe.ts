import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect } from "vitest";

/** Fails on any serious or critical finding of axe, in either theme. */
export async function accessible(page: Page): Promise<void> {
  // Evaluating is not subject to the Content-Security-Policy, as a script element would be.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await page.evaluate(() => (window as unknown as { axe: typeof axe }).axe.run({ resultTypes: ["violations"], preload: false }));
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html} ${failureSummary ?? ""}`))).toEqual([]);
  }
}
