import { CornerLeftUp, Menu, PanelRight, Users } from "lucide-react";
import { useState } from "react";
import type { Session } from "../../runtime/model/session";
import { IconButton } from "../controls";
import { useAccount, useProjection, useStore, useText } from "../hooks";
import { panel, togglePanel, PANEL_BUTTON_ID } from "../panels/state";
import { hrefOf } from "../route";
import { ShareDialog } from "../sharing";
import { SessionMenu } from "../sidebar/SessionMenu";
import { drawer, DRAWER_BUTTON_ID } from "../sidebar/state";
import { Presence } from "./Presence";
import { SessionTitle } from "./SessionTitle";

export function TopBar({ session, title }: { session: Session | undefined; title: string | undefined }) {
  const t = useText();
  return (
    <header className="topbar">
      <IconButton id={DRAWER_BUTTON_ID} className="narrow-only" icon={Menu} label={t("showSessions")} aria-expanded={useStore(drawer)} onClick={() => drawer.set(true)} />
      {title !== undefined && <h1>{title}</h1>}
      {session && <SessionBar key={session.id} session={session} />}
    </header>
  );
}

function SessionBar({ session }: { session: Session }) {
  const t = useText();
  const { list } = useAccount().sessions;
  useStore(list.state);
  const row = list.row(session.id);
  const title = useProjection("title") ?? t("untitled");
  const role = useStore(session.role);
  const [sharing, setSharing] = useState(false);
  return (
    <>
      {row?.parentSessionId && (
        <a className="icon-button" href={hrefOf(row.parentSessionId)} aria-label={t("toParent")} title={t("toParent")}>
          <CornerLeftUp aria-hidden />
        </a>
      )}
      <SessionTitle />
      <span className="spacer" />
      <Presence />
      {role && row?.origin !== "subagent" && (
        <button className="button access" aria-haspopup="dialog" title={t("whoHasAccess")} onClick={() => setSharing(true)}>
          <Users aria-hidden />
          <span>{t(role === "owner" ? "share" : role)}</span>
        </button>
      )}
      {sharing && <ShareDialog sessionId={session.id} title={title} closed={() => setSharing(false)} />}
      <SessionMenu id={session.id} title={title} row={row} role={role} label={t("sessionActions")} />
      <IconButton id={PANEL_BUTTON_ID} icon={PanelRight} label={t("panel")} aria-expanded={useStore(panel).open} onClick={togglePanel} />
    </>
  );
}
