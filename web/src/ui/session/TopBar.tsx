import { CornerLeftUp, Menu, PanelRight } from "lucide-react";
import type { Session } from "../../runtime/model/session";
import { IconButton } from "../controls";
import { useAccount, useProjection, useStore, useText } from "../hooks";
import { panel, togglePanel, PANEL_BUTTON_ID } from "../panels/state";
import { hrefOf } from "../route";
import { SessionMenu } from "../sidebar/SessionMenu";
import { drawer, DRAWER_BUTTON_ID } from "../sidebar/state";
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
  const people = useStore(session.presence);
  const names = t("alsoHere", { names: people.map(({ name }) => name).join(", ") });
  return (
    <>
      {row?.parentSessionId && (
        <a className="icon-button" href={hrefOf(row.parentSessionId)} aria-label={t("toParent")} title={t("toParent")}>
          <CornerLeftUp aria-hidden />
        </a>
      )}
      <SessionTitle />
      <span className="spacer" />
      {people.length > 1 && (
        <span className="people" role="img" aria-label={names} title={names}>
          {people.slice(0, 4).map(({ id, name }) => (
            <span key={id}>{Array.from(name)[0]}</span>
          ))}
        </span>
      )}
      <SessionMenu id={session.id} title={title} row={row} label={t("sessionActions")} />
      <IconButton id={PANEL_BUTTON_ID} icon={PanelRight} label={t("panel")} aria-expanded={useStore(panel).open} onClick={togglePanel} />
    </>
  );
}
