import { type ComponentType, useEffect, useRef } from "react";
import type { Me } from "../../generated/protocol";
import { onNeed } from "../controls/on-need";
import { useAccount, useText } from "../hooks";
import { arrowKeys } from "../keys";
import { settingsHref } from "../route";
import type { StringKey } from "../strings";
import { UsageScreen } from "../usage/UsageScreen";
import { AccountScreen } from "./AccountScreen";
import { General } from "./General";
import { TerminalSignIn } from "./TerminalSignIn";

const admin = (name: keyof typeof import("../admin")) => onNeed<object>(async () => (await import("../admin"))[name]);

const GROUPS = [
  {
    heading: "you",
    open: () => true,
    screens: [
      { path: "", label: "general", Screen: General },
      { path: "account", label: "account", Screen: AccountScreen },
      { path: "usage", label: "usage", Screen: UsageScreen },
    ],
  },
  {
    heading: "administration",
    open: (me) => me.role === "admin",
    screens: [
      { path: "people", label: "people", Screen: admin("People") },
      { path: "models", label: "models", Screen: admin("Models") },
      { path: "hosts", label: "allowedHosts", Screen: admin("AllowedHosts") },
      { path: "limits", label: "limits", Screen: admin("Limits") },
      { path: "audit", label: "auditLog", Screen: admin("AuditLog") },
      { path: "tenant", label: "deleteTenant", Screen: admin("DeleteTenant") },
    ],
  },
  { heading: "operator", open: (me) => me.operator, screens: [{ path: "cluster", label: "cluster", Screen: admin("Cluster") }] },
] as const satisfies { heading: StringKey; open: (me: Me) => boolean; screens: { path: string; label: StringKey; Screen: ComponentType }[] }[];

export function SettingsPage({ screen }: { screen: string }) {
  const t = useText();
  const { me, identity } = useAccount();
  const groups = GROUPS.filter(({ open }) => open(me));
  const Screen = groups.flatMap<{ path: string; Screen: ComponentType }>(({ screens }) => screens).find(({ path }) => path === screen)?.Screen;
  const [, terminal] = screen.split("terminal/");
  const nav = useRef<HTMLElement>(null);
  // No stream tells of a new role in the tenant.
  useEffect(() => void identity.refresh(), [identity, screen]);
  useEffect(() => {
    nav.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [screen]);
  return (
    <div className="settings-page">
      <nav ref={nav} aria-label={t("settings")} onKeyDown={arrowKeys("a")}>
        {groups.map(({ heading, screens }) => (
          <div key={heading} role="group" aria-label={t(heading)}>
            <small aria-hidden>{t(heading)}</small>
            {screens.map(({ path, label }) => (
              <a key={path} href={settingsHref(path)} aria-current={path === screen ? "page" : undefined}>
                {t(label)}
              </a>
            ))}
          </div>
        ))}
      </nav>
      <div key={screen} className="settings">
        <div className="column">
          {Screen ? <Screen /> : terminal ? <TerminalSignIn hash={terminal} /> : <p className="empty">{t("noScreen")}</p>}
        </div>
      </div>
    </div>
  );
}
