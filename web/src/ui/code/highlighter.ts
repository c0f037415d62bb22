import { useEffect, useMemo, useRef, useState } from "react";

export type Run = [text: string, className: string];

export interface Job {
  id: number;
  text: string;
  language: string;
}

export interface Answer {
  id: number;
  runs: Run[];
}

/** Colouring more than this would make more elements than it is worth. */
const LONGEST_CHARS = 200_000;

const waiting = new Map<number, (runs: Run[]) => void>();
let worker: Worker | undefined;
let jobs = 0;

/** The grammars load on first use, in a worker, where no input can stall the page. If it fails to load, code stays plain. */
function highlight(text: string, language: string): Promise<Run[]> {
  if (!worker) {
    worker = new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Answer>) => {
      waiting.get(data.id)?.(data.runs);
      waiting.delete(data.id);
    };
  }
  const id = ++jobs;
  worker.postMessage({ id, text, language } satisfies Job);
  return new Promise((resolve) => waiting.set(id, resolve));
}

/** The text in coloured runs. While it grows, the newest part is plain until its colours come. */
export function useRuns(text: string, language: string | undefined): Run[] {
  const [done, setDone] = useState<{ text: string; language?: string; runs: Run[] }>({ text: "", runs: [] });
  const busy = useRef(false);
  useEffect(() => {
    if (!language || busy.current || text.length > LONGEST_CHARS || (done.text === text && done.language === language)) return;
    busy.current = true;
    void highlight(text, language).then((runs) => {
      busy.current = false;
      setDone({ text, language, runs });
    });
  }, [text, language, done]);
  return useMemo(() => (text.startsWith(done.text) ? [...done.runs, [text.slice(done.text.length), ""]] : [[text, ""]]), [text, done]);
}

export function linesOf(runs: readonly Run[]): Run[][] {
  const lines: Run[][] = [[]];
  for (const [text, className] of runs) {
    text.split("\n").forEach((part, index) => {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push([part, className]);
    });
  }
  return lines;
}

/** The grammars know most extensions as aliases, and `Makefile` and `Dockerfile` by name. */
export function languageOf(path: string): string | undefined {
  return /[^./]+$/.exec(path)?.[0].toLowerCase();
}
