import type { Recipient } from "../runtime/model/drafts";
import { Listeners, type Readable } from "../runtime/store";

export interface Route {
  session: Recipient;
  /** The event to scroll to. */
  at?: number;
  /** The screen of the settings, which is empty for the first. */
  settings?: string;
}

export const settingsHref = (screen = "") => `#/settings${screen && `/${screen}`}`;

const listeners = new Listeners();
let last: { hash: string; route: Route } | undefined;

function parse(hash: string): Route {
  const [, id, at] = /^#\/s\/([^/]+)(?:\/(\d+))?/.exec(hash) ?? [];
  if (id === undefined) return { session: null, settings: (/^#\/(terminal\/[0-9a-f]{64})$/.exec(hash) ?? /^#\/settings\/?([\w-]*)$/.exec(hash))?.[1] };
  try {
    return { session: decodeURIComponent(id), at: at === undefined ? undefined : Number(at) };
  } catch {
    return { session: id };
  }
}

/** What the address names. It is in the fragment, so the server needs no route for it. */
export const route: Readable<Route> = {
  get() {
    if (last?.hash !== location.hash) last = { hash: location.hash, route: parse(location.hash) };
    return last.route;
  },
  subscribe(listener) {
    addEventListener("hashchange", listeners.call);
    return listeners.add(listener);
  },
};

export function hrefOf(to: Recipient, at?: number): string {
  return to === null ? "#/" : `#/s/${encodeURIComponent(to)}${at === undefined ? "" : `/${at}`}`;
}

/** Takes effect at once: a keystroke that came before `hashchange` would go to the page that was left. */
export function navigate(to: Recipient): void {
  location.hash = hrefOf(to);
  listeners.call();
}

/** Makes an address that is relative to the page fit to be passed on. */
export function absolute(relative: string): string {
  return new URL(relative, location.origin + location.pathname).href;
}

export function startAfresh(keepSession: boolean): void {
  if (!keepSession && route.get().session !== null) history.replaceState(null, "", hrefOf(null));
  location.reload();
}
