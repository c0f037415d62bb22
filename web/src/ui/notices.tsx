import { FlaskConical, Puzzle, WifiOff, X } from "lucide-react";
import { Disclosure, IconButton, Phrase } from "./controls";
import { useAccount, useStore, useText } from "./hooks";
import { plugins } from "./plugins/host";

export function OfflineNotice({ reconnect }: { reconnect: () => void }) {
  const t = useText();
  if (useStore(useAccount().connection) !== "offline") return null;
  return (
    <div className="notice banner" role="status">
      <WifiOff aria-hidden />
      <p>{t("offline")}</p>
      <button className="button" onClick={reconnect}>
        {t("tryAgain")}
      </button>
    </div>
  );
}

export function PluginNotices() {
  const t = useText();
  const failures = useStore(plugins.failures);
  return failures.map((failure) => (
    <div key={failure.id ?? ""} className="notice banner" role="status">
      <Puzzle aria-hidden />
      <p>{failure.id === undefined ? t("pluginsOff", failure) : t("pluginOff", { id: failure.id, reason: failure.reason })}</p>
      <IconButton icon={X} label={t("dismiss")} onClick={() => plugins.failures.set(failures.filter((other) => other !== failure))} />
    </div>
  ));
}

/** In a session it takes one line, and opens on request. */
export function DemoNotice({ brief }: { brief: boolean }) {
  const t = useText();
  if (!useAccount().me.demo) return null;
  const how = <Phrase text={t("demoHow")} />;
  return brief ? (
    <div className="demo-line" role="note">
      <Disclosure summary={t("demo")}>{how}</Disclosure>
    </div>
  ) : (
    <div className="notice demo" role="note">
      <FlaskConical aria-hidden />
      <p>
        <strong>{t("demo")}</strong> {how}
      </p>
    </div>
  );
}
