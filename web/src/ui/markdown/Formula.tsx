import { useLayoutEffect, useRef } from "react";

let typeset: typeof import("./typeset").typeset | undefined;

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
    if (!typeset) void import("./typeset").then((module) => (typeset = module.typeset)).then(paint, paint);
    return () => void (current = false);
  }, [source, display]);
  return <span ref={ref} className={display ? "formula display" : "formula"} tabIndex={display ? 0 : undefined} />;
}
