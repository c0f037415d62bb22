import type { Session } from "../../runtime/model/session";
import { Store } from "../../runtime/store";

export const PANEL_BUTTON_ID = "panel-button";
export const TABS = ["changes", "files", "jobs", "subagents", "trajectory"] as const;

export type Tab = (typeof TABS)[number];

interface PanelState {
  open: boolean;
  tab: Tab;
  /** The turn whose changes are shown. In any other session, it is the newest. */
  chosen?: { session: Session | undefined; turn: number };
}

export const panel = new Store<PanelState>({ open: false, tab: "changes" });

export function openPanel(tab: Tab, chosen?: PanelState["chosen"]): void {
  panel.set({ open: true, tab, chosen });
}

export function togglePanel(): void {
  const { open } = panel.get();
  panel.patch({ open: !open });
  if (open) requestAnimationFrame(() => document.activeElement === document.body && document.getElementById(PANEL_BUTTON_ID)?.focus());
}
