import { Archive, Languages, Monitor, Moon, Plus, Search, Settings, Sun, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Recipient } from "../../runtime/model/drafts";
import { IconButton, Logo } from "../controls";
import { useAccount, useStore, useText } from "../hooks";
import { ImportButton } from "../import/ImportButton";
import { arrowKeys, composing } from "../keys";
import { preferences } from "../preferences";
import { hrefOf, settingsHref } from "../route";
import { SearchHits } from "./SearchHits";
import { SessionLinks } from "./SessionLinks";
import { closeDrawer, drawer, SEARCH_ID } from "./state";

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };
const NEXT_THEME = { system: "light", light: "dark", dark: "system" } as const;

export function Sidebar({ current, dropping }: { current: Recipient; dropping: boolean }) {
  const t = useText();
  const { sessions } = useAccount();
  const open = useStore(drawer);
  const [query, setQuery] = useState("");
  const [archived, setArchived] = useState(false);
  const closeButton = useRef<HTMLButtonElement>(null);

  useLayoutEffect(() => {
    if (open) closeButton.current?.focus();
  }, [open]);
  useEffect(() => {
    if (!archived) return undefined;
    sessions.archive.watch();
    return () => sessions.archive.unwatch();
  }, [sessions, archived]);

  const pressed = (event: KeyboardEvent) => {
    if ((event.target as Element).closest("dialog, .menu") || composing(event)) return;
    if (event.key !== "Escape") arrowKeys(`#${SEARCH_ID}, .sessions a`)(event);
    else if (query) setQuery("");
    else closeDrawer();
  };
  return (
    <aside className="sidebar" aria-label="Remuda" onKeyDown={pressed}>
      <div className="brand">
        <Logo />
        <span>Remuda</span>
        <IconButton ref={closeButton} className="narrow-only" icon={X} label={t("hideSessions")} onClick={closeDrawer} />
      </div>
      <div className="beginnings">
        <a className="new-session" href={hrefOf(null)} onClick={closeDrawer}>
          <Plus aria-hidden />
          {t("newSession")}
        </a>
        <ImportButton />
      </div>
      <div className="finder">
        <label>
          <Search aria-hidden />
          <input id={SEARCH_ID} type="search" autoComplete="off" maxLength={500} aria-label={t("search")} placeholder={t("search")} value={query} onChange={(event) => setQuery(event.target.value)} />
        </label>
        <IconButton icon={Archive} label={t("archived")} aria-pressed={archived} onClick={() => setArchived(!archived)} />
      </div>
      <nav className="sessions" aria-label={t("sessions")}>
        {query.trim() ? <SearchHits query={query.trim()} /> : <SessionLinks list={archived ? sessions.archive : sessions.list} archived={archived} current={current} />}
      </nav>
      <Account />
      {dropping && <p className="drop-zone">{t("dropToImport")}</p>}
    </aside>
  );
}

function Account() {
  const t = useText();
  const { me } = useAccount();
  const { theme, language } = useStore(preferences);
  return (
    <div className="account">
      <a className="who" href={settingsHref("account")} title={t("account")} onClick={closeDrawer}>
        <strong>{me.user.name}</strong>
        <span>{me.tenant}</span>
      </a>
      <IconButton icon={Languages} label={t("otherLanguage")} onClick={() => preferences.patch({ language: language === "en" ? "zh" : "en" })} />
      <IconButton icon={THEME_ICONS[theme]} label={t("theme", { name: t(theme) })} onClick={() => preferences.patch({ theme: NEXT_THEME[theme] })} />
      <a className="icon-button" href={settingsHref()} aria-label={t("settings")} title={t("settings")} onClick={closeDrawer}>
        <Settings aria-hidden />
      </a>
    </div>
  );
}
