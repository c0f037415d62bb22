import { useEffect } from "react";
import { focusMessageBox } from "./keys";
import { togglePanel } from "./panels/state";
import { navigate } from "./route";
import { focusSearch } from "./sidebar/state";
import type { StringKey } from "./strings";

/** Each goes with Ctrl, or with ⌘. */
export const SHORTCUTS = [
  { key: "k", shift: false, label: "search", run: focusSearch },
  { key: "o", shift: true, label: "newSession", run: () => navigate(null) },
  { key: ".", shift: false, label: "togglePanel", run: togglePanel },
  { key: "i", shift: false, label: "focusBox", run: focusMessageBox },
] as const satisfies { key: string; shift: boolean; label: StringKey; run: () => void }[];

export function useShortcuts(): void {
  useEffect(() => {
    const pressed = (event: KeyboardEvent) => {
      if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
      const shortcut = SHORTCUTS.find(({ key, shift }) => key === event.key.toLowerCase() && shift === event.shiftKey);
      if (!shortcut) return;
      event.preventDefault();
      shortcut.run();
    };
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, []);
}
