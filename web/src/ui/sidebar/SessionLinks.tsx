import { type KeyboardEvent, memo, useMemo } from "react";
import type { Row } from "../../generated/protocol";
import type { Recipient } from "../../runtime/model/drafts";
import { flattenLineage } from "../../runtime/model/lineage";
import { Loading } from "../controls";
import { useAccount, useStore, useText } from "../hooks";
import { hrefOf } from "../route";
import { useTime } from "../time";

export function SessionLinks({ current, onPick }: { current: Recipient; onPick: () => void }) {
  const t = useText();
  const { list } = useAccount().sessions;
  const { phase, activity, rows, hasMore } = useStore(list.state);
  const tree = useMemo(() => flattenLineage(rows), [rows]);
  return (
    <nav className="sessions" aria-label={t("sessions")}>
      <ul onKeyDown={moveFocus} onClick={onPick}>
        {tree.map(({ row, depth }) => (
          <SessionLink key={row.sessionId} row={row} depth={depth} current={row.sessionId === current} />
        ))}
      </ul>
      {phase === "pending" && activity !== "error" && <Loading label={t("loading")} />}
      {phase === "ready" && rows.length === 0 && <p>{t("noSessions")}</p>}
      {activity === "error" && (
        <p role="alert">
          {t("listFailed")}{" "}
          <button className="link" onClick={() => list.watch()}>
            {t("tryAgain")}
          </button>
        </p>
      )}
      {hasMore && (
        <button className="more" aria-busy={activity === "loading"} onClick={() => void list.loadMore()}>
          {t("moreSessions")}
        </button>
      )}
    </nav>
  );
}

const SessionLink = memo(function SessionLink({ row, depth, current }: { row: Row; depth: number; current: boolean }) {
  const t = useText();
  const time = useTime(row.updatedAt);
  const { title } = row.projections.values;
  return (
    <li style={{ marginInlineStart: `${Math.min(depth, 4) * 0.875}rem` }}>
      <a href={hrefOf(row.sessionId)} aria-current={current ? "page" : undefined}>
        <span className="clip">{typeof title === "string" ? title : t("untitled")}</span>
        {row.running ? <span className="pulse" role="img" aria-label={t("running")} /> : <time {...time} />}
      </a>
    </li>
  );
});

function moveFocus(event: KeyboardEvent): void {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  const item = (event.target as Element).closest("li");
  (event.key === "ArrowDown" ? item?.nextElementSibling : item?.previousElementSibling)?.querySelector("a")?.focus();
  event.preventDefault();
}
