import { Languages, Monitor, Moon, Plus, Sun, X } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Recipient } from "../../runtime/model/drafts";
import { IconButton, Logo } from "../controls";
import { useAccount, useStore, useText } from "../hooks";
import { preferences } from "../preferences";
import { hrefOf } from "../route";
import { SessionLinks } from "./SessionLinks";

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };
const NEXT_THEME = { system: "light", light: "dark", dark: "system" } as const;

/** On a narrow screen it is a drawer, which `open` and `close` are about. */
export function Sidebar({ current, open, close }: { current: Recipient; open: boolean; close: () => void }) {
  const t = useText();
  const { me } = useAccount();
  const { theme, language } = useStore(preferences);
  const closeButton = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (open) closeButton.current?.focus();
  }, [open]);

  return (
    <aside
      className="sidebar"
      onKeyDown={(event) => {
        if (event.key === "Escape") close();
      }}
    >
      <div className="brand">
        <Logo />
        <span>Remuda</span>
        <IconButton ref={closeButton} className="narrow-only" icon={X} label={t("hideSessions")} onClick={close} />
      </div>
      <a className="new-session" href={hrefOf(null)} onClick={close}>
        <Plus aria-hidden />
        {t("newSession")}
      </a>
      <SessionLinks current={current} onPick={close} />
      <div className="account">
        <p title={me.user.email}>
          <strong>{me.user.name}</strong>
          <span>{me.tenant}</span>
        </p>
        <IconButton icon={Languages} label={t("otherLanguage")} onClick={() => preferences.patch({ language: language === "en" ? "zh" : "en" })} />
        <IconButton icon={THEME_ICONS[theme]} label={t("theme", { name: t(theme) })} onClick={() => preferences.patch({ theme: NEXT_THEME[theme] })} />
      </div>
    </aside>
  );
}
