import { useEffect, useLayoutEffect, useState } from "react";
import { boundary } from "../../runtime/collections";
import type { Session } from "../../runtime/model/session";
import { useStore } from "../hooks";
import { route } from "../route";
import type { ScrollKeeper } from "./scroll-keeper";

/** Pages back to the event that the address names, and scrolls to its row. Gives that row's key, so that it gets mounted. */
export function useJump(session: Session, keeper: ScrollKeeper): string | undefined {
  const { at } = useStore(route);
  const [target, setTarget] = useState<{ key: string; seq: number }>();

  useEffect(() => {
    if (at === undefined) return undefined;
    let current = true;
    void session.loadBackTo(at).then(() => {
      session.conversation.flush();
      const view = session.conversation.views.chat;
      const keys = view.order.get();
      const node = view.get(keys[Math.max(0, boundary(keys, (key) => (view.get(key)?.anchorSeq ?? 0) <= at) - 1)] ?? "");
      if (current && node) setTarget({ key: node.key, seq: node.anchorSeq });
    });
    return () => void (current = false);
  }, [session, at]);

  useLayoutEffect(() => {
    if (target) keeper.reveal(`[data-seq="${target.seq}"]`);
  }, [keeper, target]);
  return target?.key;
}
