import type { Recipient } from "../runtime/model/drafts";
import { Listeners, type Readable } from "../runtime/store";

const listeners = new Listeners();
addEventListener("hashchange", listeners.call);

/** The session that the address names. It is in the fragment, so the server needs no route for it. */
export const route: Readable<Recipient> = {
  get() {
    const id = /^#\/s\/(.+)$/.exec(location.hash)?.[1];
    try {
      return id === undefined ? null : decodeURIComponent(id);
    } catch {
      return id ?? null;
    }
  },
  subscribe: listeners.add,
};

export function hrefOf(to: Recipient): string {
  return to === null ? "#/" : `#/s/${encodeURIComponent(to)}`;
}

/** Takes effect at once: a keystroke that came before `hashchange` would go to the page that was left. */
export function navigate(to: Recipient): void {
  location.hash = hrefOf(to);
  listeners.call();
}
