import type { Page } from "playwright-core";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

/** Records the main thread's tasks, in milliseconds. On a busy machine the clock also counts the wait for a core. */
export async function traceTasks(page: Page): Promise<() => Promise<{ wall: number; cpu: number }[]>> {
  const browser = page.context().browser();
  if (!browser) throw new Error("the page has no browser");
  await browser.startTracing(page, { categories: ["-*", "disabled-by-default-devtools.timeline"] });
  return async () => {
    const { traceEvents } = JSON.parse((await browser.stopTracing()).toString()) as { traceEvents: TraceEvent[] };
    const threadOf = ({ pid, tid }: TraceEvent) => `${pid}/${tid}`;
    const main = new Set(traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(threadOf));
    const tasks = traceEvents.filter((event) => event.name === "RunTask" && main.has(threadOf(event)));
    return tasks.map(({ dur = 0, tdur = 0 }) => ({ wall: dur / 1000, cpu: tdur / 1000 }));
  };
}
