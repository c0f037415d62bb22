import { FlaskConical, WifiOff } from "lucide-react";
import { Disclosure, Phrase } from "./controls";
import { useAccount, useStore, useText } from "./hooks";

export function OfflineNotice({ reconnect }: { reconnect: () => void }) {
  const t = useText();
  if (useStore(useAccount().connection) !== "offline") return null;
  return (
    <div className="notice offline" role="status">
      <WifiOff aria-hidden />
      <p>{t("offline")}</p>
      <button className="button" onClick={reconnect}>
        {t("tryAgain")}
      </button>
    </div>
  );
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
