import { ArrowLeftRight, CircleAlert, CircleStop, type LucideIcon, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { EndReason, Failure, ModelRetry } from "../../generated/protocol";
import { useText } from "../hooks";

function Note({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }) {
  return (
    <p className="note">
      <Icon aria-hidden />
      <span>{children}</span>
    </p>
  );
}

function FailureText({ failure: { code, status, message } }: { failure: Failure }) {
  const t = useText();
  // An imported log may hold a provider's echo of the key.
  return (
    <>
      {code === "AUTH" ? t("authFailed") : message} <code>{status === undefined ? code : `${code} ${status}`}</code>
    </>
  );
}

export function RetryNote({ data }: { data: ModelRetry }) {
  const t = useText();
  return (
    <Note icon={RotateCw}>
      {t("retry", { retry: data.retry, max: data.maxRetries, seconds: Math.ceil(data.delayMs / 100) / 10 })} <FailureText failure={data.failure} />
    </Note>
  );
}

export function TakeoverNote() {
  return <Note icon={ArrowLeftRight}>{useText()("takeover")}</Note>;
}

export function TurnError({ data }: { data: EndReason }) {
  const t = useText();
  switch (data.kind) {
    case "error":
      return (
        <div className="notice danger">
          <CircleAlert aria-hidden />
          <p>
            <strong>{t("turnFailed")}</strong>
            <br />
            <FailureText failure={data.error} />
          </p>
        </div>
      );
    case "aborted":
      return <Note icon={CircleStop}>{t("stopped")}</Note>;
    case "max-tokens":
      return <Note icon={CircleAlert}>{t("maxTokens")}</Note>;
    case "interrupted":
      return <Note icon={CircleAlert}>{t("interrupted")}</Note>;
    default:
      return <Note icon={CircleAlert}>{t("ended", { reason: data.kind })}</Note>;
  }
}
