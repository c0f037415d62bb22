import { memo, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Assembler } from "../../runtime/conversation/assembler";
import { NodeSeat } from "../nodes/NodeSeat";

const NEAR_PX = 1500;
const GUESSED_ROW_PX = 72;

interface SheafProps {
  keys: readonly string[];
  conversation: Assembler;
  wanted: boolean;
  resized: () => void;
}

/** Rows that exist only near the screen, or when `wanted`. Far from it they are an empty box of the same height. */
export const Sheaf = memo(function Sheaf({ keys, conversation, wanted, resized }: SheafProps) {
  const ref = useRef<HTMLDivElement>(null);
  const [far, setFar] = useState<{ height?: number } | undefined>(wanted ? undefined : {});
  const wasEmpty = useRef(!wanted);

  useEffect(() => {
    const box = ref.current;
    if (!box) return undefined;
    const seen = (entries: IntersectionObserverEntry[]) => {
      // Unmounting would take the focus, or the start of a selection that is being dragged.
      const used = box.contains(document.activeElement) || (getSelection()?.type === "Range" && getSelection()?.containsNode(box, true));
      setFar(entries.at(-1)?.isIntersecting || used ? undefined : { height: box.getBoundingClientRect().height });
    };
    const observer = new IntersectionObserver(seen, { root: box.closest(".scroller"), rootMargin: `${NEAR_PX}px 0px` });
    observer.observe(box);
    const lookAgain = () => {
      observer.unobserve(box);
      observer.observe(box);
    };
    box.addEventListener("focusout", lookAgain);
    return () => {
      observer.disconnect();
      box.removeEventListener("focusout", lookAgain);
    };
  }, [wanted]);

  const empty = far !== undefined && !wanted;
  useLayoutEffect(() => {
    if (empty !== wasEmpty.current) resized();
    wasEmpty.current = empty;
  }, [empty, resized]);

  if (empty) return <div ref={ref} style={{ height: far.height ?? keys.length * GUESSED_ROW_PX }} />;
  return (
    <div ref={ref}>
      {keys.map((key) => (
        <NodeSeat key={key} nodeKey={key} conversation={conversation} />
      ))}
    </div>
  );
});
