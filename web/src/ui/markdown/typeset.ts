import temml from "temml";
import "temml/dist/Temml-Local.css";

/** Builds MathML nodes directly. Untrusted input gets no links, images or classes, and bounded sizes and macros. */
export function typeset(source: string, displayMode: boolean, into: HTMLElement): boolean {
  try {
    temml.render(source, into, { displayMode, throwOnError: true, trust: false, maxSize: [20, 200], maxExpand: 1000 });
  } catch {
    return false;
  }
  // A `\label` must not take an id that the page uses.
  for (const labelled of into.querySelectorAll("[id]")) labelled.removeAttribute("id");
  return true;
}
