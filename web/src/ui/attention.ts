import { useEffect, useRef, useSyncExternalStore } from "react";
import type { Session } from "../runtime/model/session";
import { useAccount, useOptionalStore, useStore, useText } from "./hooks";
import { navigate } from "./route";
import { needsMe, titleOf } from "./sidebar/rows";

function onVisibility(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

export function notificationPermission(): NotificationPermission {
  return "Notification" in window ? Notification.permission : "denied";
}

/** Keeps the tab's title, and while the person is elsewhere, calls the person to each session that begins to wait. */
export function useAttention(session: Session | undefined): void {
  const t = useText();
  const { rows } = useStore(useAccount().sessions.list.state);
  const title = useOptionalStore(session?.projections.value("title"));
  const hidden = useSyncExternalStore(onVisibility, () => document.hidden);
  const count = hidden ? rows.filter(needsMe).length : 0;
  const told = useRef(new Map<string, Notification | undefined>());

  // Plain HTTP has no notifications, so the title is the sign that always works.
  useEffect(() => {
    document.title = `${count > 0 ? `(${count}) ` : ""}${typeof title === "string" ? `${title} · ` : ""}Remuda`;
  }, [title, count]);

  useEffect(() => {
    const waiting = new Map(rows.filter(needsMe).map((row) => [row.sessionId, row]));
    for (const [id, notification] of told.current) {
      if (waiting.has(id)) continue;
      notification?.close();
      told.current.delete(id);
    }
    for (const [id, row] of waiting) {
      if (!told.current.has(id)) told.current.set(id, document.hidden || !document.hasFocus() ? notify(id, titleOf(row, t), t("needsYouBody")) : undefined);
    }
  }, [rows, t]);
}

function notify(sessionId: string, title: string, body: string): Notification | undefined {
  if (notificationPermission() !== "granted") return undefined;
  try {
    // The tag makes one notification of those of several tabs.
    const notification = new Notification(title, { body, tag: sessionId });
    notification.onclick = () => {
      focus();
      navigate(sessionId);
    };
    return notification;
  } catch {
    // Chrome on Android allows notifications from a service worker only.
    return undefined;
  }
}
