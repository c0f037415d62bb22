import { ArrowDown } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { IconButton } from "../controls";
import { useAccount, useRunning, useSession, useStore, useText } from "../hooks";
import { Activity } from "./Activity";
import { useJump } from "./jump";
import { ScrollKeeper } from "./scroll-keeper";
import { Sheaf } from "./Sheaf";
import { Sheaves } from "./sheaves";

/** The newest sheaves are always mounted, so that a new row never waits to be seen. */
const NEWEST_SHEAVES = 2;

export function Transcript() {
  const t = useText();
  const { outbox } = useAccount();
  const session = useSession();
  const { conversation } = session;
  const keys = useStore(conversation.views.chat.order);
  const hasMore = useStore(session.window.hasMore);
  const paging = useStore(session.paging);
  const fault = useStore(session.fault);
  const running = useRunning(session);

  const scroller = useRef<HTMLDivElement>(null);
  const rows = useRef<HTMLDivElement>(null);
  // After a failure, only the button asks again.
  const keeper = useMemo(() => new ScrollKeeper(() => void (session.paging.get() === "idle" && session.loadOlder())), [session]);
  const following = useStore(keeper.following);
  useLayoutEffect(() => (scroller.current && rows.current ? keeper.attach(scroller.current, rows.current) : undefined), [keeper]);
  useLayoutEffect(() => keeper.keep(), [keeper, keys, hasMore, paging]);
  useEffect(() => outbox.onSend(() => keeper.follow()), [outbox, keeper]);
  const target = useJump(session, keeper);
  const [binder] = useState(() => new Sheaves());
  const sheaves = useMemo(() => binder.group(keys), [binder, keys]);

  return (
    <div className="transcript">
      <div className="scroller" ref={scroller} role="log" aria-label={t("transcript")} tabIndex={0}>
        <div className="column">
          {hasMore && (
            <button className="more" aria-busy={paging === "loading"} onClick={() => void session.loadOlder()}>
              {t(paging === "idle" ? "earlier" : paging === "loading" ? "loading" : "earlierFailed")}
            </button>
          )}
          <div ref={rows}>
            {sheaves.map((sheaf, index) => (
              <Sheaf
                key={sheaf[0]}
                keys={sheaf}
                conversation={conversation}
                wanted={index >= sheaves.length - NEWEST_SHEAVES || (target !== undefined && sheaf.includes(target))}
                resized={keeper.keep}
              />
            ))}
          </div>
          {keys.length === 0 && !hasMore && !running && <p className="empty">{t("emptySession")}</p>}
          {fault && <p className="note">{t("rowFailed", { reason: fault.message })}</p>}
          <Activity />
        </div>
      </div>
      {!following && <IconButton className="to-latest" icon={ArrowDown} label={t("toLatest")} onClick={() => keeper.follow()} />}
    </div>
  );
}
