import { useEffect, useMemo } from "react";
import { useAttention } from "./attention";
import { Placard } from "./controls";
import { onNeed } from "./controls/on-need";
import { Dock } from "./dock/Dock";
import { SessionContext, useAccount, useOptionalStore, useStore, useText } from "./hooks";
import { useImportDrop } from "./import/drop";
import { focusMessageBox } from "./keys";
import { OfflineNotice, PluginNotices } from "./notices";
import { Panel } from "./panels/Panel";
import { plugins } from "./plugins/host";
import { navigate, route } from "./route";
import { SessionBody } from "./session/SessionBody";
import { TopBar } from "./session/TopBar";
import { useShortcuts } from "./shortcuts";
import { Sidebar } from "./sidebar/Sidebar";
import { closeDrawer, drawer } from "./sidebar/state";

const SettingsPage = onNeed(async () => (await import("./settings/SettingsPage")).SettingsPage);

export function Shell({ reconnect }: { reconnect: () => void }) {
  const t = useText();
  const { sessions, drafts, outbox, connection, plugins: pluginSource } = useAccount();
  const { session: id, settings: screen } = useStore(route);
  const settings = screen !== undefined;
  const session = useMemo(() => (id === null ? undefined : sessions.get(id)), [sessions, id]);
  const phase = useOptionalStore(session?.status)?.phase;
  const absent = phase === "not-found" || phase === "lost" || phase === "failed";
  const online = useStore(connection) === "online";
  const dropping = useImportDrop();

  useShortcuts();
  useAttention(session);
  useEffect(() => session?.hold(), [session]);
  useEffect(() => void plugins.start(pluginSource), [pluginSource]);
  useEffect(() => {
    if (session && online && phase === "ready") void sessions.learnRole(session);
  }, [sessions, session, online, phase]);
  useEffect(
    () =>
      outbox.onCreated((created) => {
        if (route.get().session !== null || route.get().settings !== undefined) return;
        // Whatever was typed while the session was being made goes along.
        drafts.move(null, created);
        navigate(created);
      }),
    [outbox, drafts],
  );

  return (
    <SessionContext value={session}>
      <div className="shell" data-drawer={useStore(drawer)}>
        <button className="button skip" onClick={focusMessageBox}>
          {t("skipToMessage")}
        </button>
        <Sidebar current={id} dropping={dropping} />
        <div className="scrim" onClick={closeDrawer} />
        <main className={session || settings ? "pane" : "pane start"}>
          <TopBar session={absent ? undefined : session} title={settings ? t("settings") : undefined} />
          <OfflineNotice reconnect={reconnect} />
          <PluginNotices />
          {session && <SessionBody key={id} />}
          {settings && <SettingsPage screen={screen} />}
          {!session && !settings && (
            <Placard title={t("startTitle")}>
              <p>{t("startHint")}</p>
            </Placard>
          )}
          <Dock session={session} composing={!absent && !settings} />
        </main>
        {phase === "ready" && <Panel key={id} />}
      </div>
    </SessionContext>
  );
}
