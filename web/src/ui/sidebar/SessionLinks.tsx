import { Bot, GitFork, Users } from "lucide-react";
import { memo, useMemo } from "react";
import type { Row } from "../../generated/protocol";
import type { Recipient } from "../../runtime/model/drafts";
import type { Descendant } from "../../runtime/model/lineage";
import type { SessionList } from "../../runtime/model/session-list";
import { Loading } from "../controls";
import { useStore, useText } from "../hooks";
import { hrefOf } from "../route";
import { useTime } from "../time";
import { arrange, needsMe, titleOf } from "./rows";
import { SessionMenu } from "./SessionMenu";
import { closeDrawer } from "./state";

export function SessionLinks({ list, archived, current }: { list: SessionList; archived: boolean; current: Recipient }) {
  const t = useText();
  const { phase, activity, rows, hasMore } = useStore(list.state);
  const { pinned, others } = useMemo(() => arrange(rows, current), [rows, current]);
  const group = (heading: string | false, members: Descendant<Row>[]) =>
    members.length > 0 && (
      <>
        {heading && <h2>{heading}</h2>}
        <ul>
          {members.map(({ row, depth }) => (
            <SessionLink key={row.sessionId} row={row} depth={depth} current={row.sessionId === current} />
          ))}
        </ul>
      </>
    );
  return (
    <>
      {archived && <h2>{t("archived")}</h2>}
      {group(!archived && t("pinned"), pinned)}
      {group(!archived && pinned.length > 0 && t("recent"), others)}
      {phase === "pending" && activity !== "error" && <Loading label={t("loading")} />}
      {phase === "ready" && rows.length === 0 && <p className="remark">{t(archived ? "noArchived" : "noSessions")}</p>}
      {activity === "error" && (
        <p className="remark" role="alert">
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
    </>
  );
}

/** Whether the session needs a person or runs, and otherwise when it was last prompted. */
export function RowMark({ row }: { row: Row }) {
  const t = useText();
  const time = useTime(row.updatedAt);
  if (needsMe(row)) return <span className="tag urgent">{t("needsYou")}</span>;
  return row.running ? <span className="pulse" role="img" aria-label={t("running")} /> : <time {...time} />;
}

const SessionLink = memo(function SessionLink({ row, depth, current }: { row: Row; depth: number; current: boolean }) {
  const t = useText();
  const title = titleOf(row, t);
  return (
    <li style={{ marginInlineStart: `${Math.min(depth, 4) * 0.75}rem` }}>
      <a href={hrefOf(row.sessionId)} aria-current={current ? "page" : undefined} onClick={closeDrawer}>
        {row.parentSessionId && (row.origin === "subagent" ? <Bot role="img" aria-label={t("subagent")} /> : <GitFork role="img" aria-label={t("forked")} />)}
        <span className="clip">
          {title}
          {row.owner !== undefined && depth === 0 && (
            <small className="clip">
              {row.owner} · {t(row.role)}
            </small>
          )}
        </span>
        {row.shared && row.role === "owner" && row.origin !== "subagent" && <Users role="img" aria-label={t("shared")} />}
        <RowMark row={row} />
      </a>
      <SessionMenu id={row.sessionId} title={title} row={row} role={row.role} label={t("actionsFor", { title })} />
    </li>
  );
});
