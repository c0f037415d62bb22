import { Menu } from "lucide-react";
import { useEffect, useMemo, useRef, useState, useSyncExternalStore } from "react";
import { Composer } from "./composer/Composer";
import { QueueDock } from "./composer/QueueDock";
import { UnsentPrompts } from "./composer/UnsentPrompts";
import { IconButton, Placard } from "./controls";
import { FailureNotice } from "./failures";
import { SessionContext, useAccount, useStore, useText } from "./hooks";
import { focusMessageBox } from "./keys";
import { DemoNotice, OfflineNotice } from "./notices";
import { navigate, route } from "./route";
import { SessionBody } from "./session/SessionBody";
import { SessionTitle } from "./session/SessionTitle";
import { Sidebar } from "./sidebar/Sidebar";

const NEVER = () => () => undefined;

export function Shell({ reconnect }: { reconnect: () => void }) {
  const t = useText();
  const { sessions, drafts, outbox } = useAccount();
  const id = useStore(route);
  const session = useMemo(() => (id === null ? undefined : sessions.get(id)), [sessions, id]);
  const phase = useSyncExternalStore(session?.status.subscribe ?? NEVER, () => session?.status.get().phase);
  const [drawer, setDrawer] = useState(false);
  const menu = useRef<HTMLButtonElement>(null);

  useEffect(() => session?.hold(), [session]);
  useEffect(
    () =>
      outbox.onCreated((created) => {
        if (route.get() !== null) return;
        // Whatever was typed while the session was being made goes along.
        drafts.move(null, created);
        navigate(created);
      }),
    [outbox, drafts],
  );

  const closeDrawer = () => {
    if (drawer) menu.current?.focus();
    setDrawer(false);
  };

  return (
    <SessionContext value={session}>
      <div className="shell" data-drawer={drawer}>
        <button className="button skip" onClick={focusMessageBox}>
          {t("skipToMessage")}
        </button>
        <Sidebar current={id} open={drawer} close={closeDrawer} />
        <div className="scrim" onClick={closeDrawer} />
        <main className={session ? "pane" : "pane start"}>
          <header className="topbar">
            <IconButton ref={menu} className="narrow-only" icon={Menu} label={t("showSessions")} aria-expanded={drawer} onClick={() => setDrawer(true)} />
            {session && phase !== "not-found" && <SessionTitle key={id} />}
          </header>
          <OfflineNotice reconnect={reconnect} />
          {session ? (
            <SessionBody key={id} />
          ) : (
            <Placard title={t("startTitle")}>
              <p>{t("startHint")}</p>
            </Placard>
          )}
          {/* One composer serves every page, so that focus and half-typed text survive the start of a session. */}
          <div className="dock" hidden={phase === "not-found" || phase === "failed"}>
            <FailureNotice />
            {session && <QueueDock key={id} />}
            <UnsentPrompts to={id} />
            <Composer session={session} />
            <DemoNotice brief={session !== undefined} />
          </div>
        </main>
      </div>
    </SessionContext>
  );
}
