import { useLayoutEffect, useRef } from "react";

let typeset: typeof import("./typeset").typeset | undefined;
let loading: Promise<void> | undefined;

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** The first layout of math looks for its font, which is slow. That gets a task of its own, outside any frame of a reply. */
async function load(): Promise<void> {
  const module = await import("./typeset");
  await nextTask();
  const probe = Object.assign(document.createElement("span"), { className: "formula" });
  module.typeset("x^2", false, document.body.appendChild(probe));
  probe.getBoundingClientRect();
  probe.remove();
  await nextTask();
  typeset = module.typeset;
}

/** Shows its source until the typesetter has loaded, and for good if it is not valid TeX. */
export function Formula({ source, display }: { source: string; display: boolean }) {
  const ref = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const element = ref.current;
    let current = true;
    const paint = () => {
      if (element && current && !typeset?.(source, display, element)) element.textContent = source;
    };
    paint();
    if (!typeset) void (loading ??= load().finally(() => (loading = undefined))).then(paint, paint);
    return () => void (current = false);
  }, [source, display]);
  return <span ref={ref} className={display ? "formula display" : "formula"} tabIndex={display ? 0 : undefined} />;
}
