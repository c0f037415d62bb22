import dockerfile from "highlight.js/lib/languages/dockerfile";
import { common, createLowlight } from "lowlight";
import type { Answer, Job, Run } from "./highlighter";

const lowlight = createLowlight({ ...common, dockerfile });

type Tree = ReturnType<typeof lowlight.highlight>["children"];

function flatten(tree: Tree, scope: string): Run[] {
  return tree.flatMap((node): Run[] => {
    if (node.type === "text") return [[node.value, scope]];
    return node.type === "element" ? flatten(node.children, (node.properties.className as string[]).join(" ")) : [];
  });
}

function runsOf({ text, language }: Job): Run[] {
  try {
    return flatten(lowlight.highlight(language, text).children, "");
  } catch {
    // The language is unknown.
    return [[text, ""]];
  }
}

addEventListener("message", ({ data }: MessageEvent<Job>) => postMessage({ id: data.id, runs: runsOf(data) } satisfies Answer));
