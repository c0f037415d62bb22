import { Bell } from "lucide-react";
import { useState } from "react";
import { notificationPermission } from "../attention";
import { useText } from "../hooks";
import { SHORTCUTS } from "../shortcuts";
import { GitCredentials } from "./GitCredentials";

export function General() {
  return (
    <>
      <GitCredentials />
      <Notifications />
      <Keyboard />
    </>
  );
}

function Notifications() {
  const t = useText();
  const [permission, setPermission] = useState(notificationPermission);
  return (
    <section>
      <h2>{t("notifications")}</h2>
      <p>
        {t("notifyWhy")} {permission !== "default" && t(permission === "granted" ? "notifyOn" : "notifyOff")}
      </p>
      {permission === "default" && (
        <button className="button" onClick={() => void Notification.requestPermission().then(setPermission)}>
          <Bell aria-hidden />
          {t("notifyAsk")}
        </button>
      )}
    </section>
  );
}

function Keyboard() {
  const t = useText();
  const control = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";
  const rows = [...SHORTCUTS.map(({ key, shift, label }) => [t(label), `${control} ${shift ? "Shift " : ""}${key.toUpperCase()}`]), [t("steer"), `${control} Enter`]];
  return (
    <section>
      <h2>{t("keyboard")}</h2>
      <dl className="card rows">
        {rows.map(([label, keys]) => (
          <div key={label}>
            <dt className="spacer">{label}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
