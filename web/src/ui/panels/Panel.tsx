import { X } from "lucide-react";
import { type ComponentType, useEffect, useRef } from "react";
import { IconButton } from "../controls";
import { Contained } from "../controls/Contained";
import { useSession, useStore, useText } from "../hooks";
import { arrowKeys } from "../keys";
import { Changes } from "./Changes";
import { Files } from "./Files";
import { Jobs } from "./Jobs";
import { openPanel, panel, PANEL_BUTTON_ID, type Tab, TABS, togglePanel } from "./state";
import { Subagents } from "./Subagents";
import { Trajectory } from "./Trajectory";

const BODIES: Record<Tab, ComponentType> = { changes: Changes, files: Files, jobs: Jobs, subagents: Subagents, trajectory: Trajectory };

export function Panel() {
  const t = useText();
  const { open, tab } = useStore(panel);
  const busy = useStore(useSession().jobs).jobs.filter(({ background, status }) => background && status === "running").length;
  const selected = useRef<HTMLButtonElement>(null);
  // On a narrow screen it covers the page, so the focus has to follow. Going to another session leaves it be.
  useEffect(() => {
    if (open && (document.activeElement?.id === PANEL_BUTTON_ID || document.activeElement?.closest(".transcript"))) selected.current?.focus();
  }, [open]);
  if (!open) return null;

  const Body = BODIES[tab];
  return (
    <aside className="panel" aria-label={t("panel")} onKeyDown={({ key, target }) => key === "Escape" && !(target as Element).closest("dialog") && togglePanel()}>
      <header>
        <div role="tablist" onKeyDown={arrowKeys("button", ["ArrowLeft", "ArrowRight"])}>
          {TABS.map((name) => (
            <button key={name} ref={name === tab ? selected : undefined} role="tab" aria-selected={name === tab} tabIndex={name === tab ? 0 : -1} onFocus={() => name !== tab && openPanel(name)} onClick={() => openPanel(name)}>
              {t(name)}
              {name === "jobs" && busy > 0 && <span className="tag running">{busy}</span>}
            </button>
          ))}
        </div>
        <IconButton icon={X} label={t("closePanel")} onClick={togglePanel} />
      </header>
      <div key={tab} className="panel-body" role="tabpanel" aria-label={t(tab)} tabIndex={0}>
        <Contained fallback={<p className="empty">{t("rowFailed", { reason: t(tab) })}</p>}>
          <Body />
        </Contained>
      </div>
    </aside>
  );
}
