import { flushSync } from "react-dom";
import { Store } from "../../runtime/store";

export const DRAWER_BUTTON_ID = "drawer-button";
export const SEARCH_ID = "search";

/** On a narrow screen the sidebar is a drawer. This says whether it is out. */
export const drawer = new Store(false);

export function closeDrawer(): void {
  if (drawer.get()) document.getElementById(DRAWER_BUTTON_ID)?.focus();
  drawer.set(false);
}

export function focusSearch(): void {
  const narrow = document.getElementById(DRAWER_BUTTON_ID)?.offsetParent;
  if (narrow) flushSync(() => drawer.setNow(true));
  document.getElementById(SEARCH_ID)?.focus();
}
