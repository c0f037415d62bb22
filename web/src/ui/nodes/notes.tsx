import { ArrowLeftRight, CircleAlert, CircleStop, type LucideIcon, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { EndReason, Failure } from "../../generated/protocol";
import type { RetryData } from "../../runtime/nodes/notes";
import { useText } from "../hooks";
import { useNow } from "../time";
import { useLocation } from "./location";

export function Note({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }) {
  return (
    <p className="note">
      <Icon aria-hidden />
      <span>{children}</span>
    </p>
  );
}

/** An imported log may hold a provider's echo of the key, so the message of `AUTH` is never shown. */
const OWN_WORDS = new Map<string, "authFailed" | "budgetExceeded" | "stepLimit" | "modelUnusable" | "cloneFailed">([
  ["AUTH", "authFailed"],
  ["BUDGET_EXCEEDED", "budgetExceeded"],
  ["STEP_LIMIT", "stepLimit"],
  ["MODEL_UNUSABLE", "modelUnusable"],
  ["CLONE_FAILED", "cloneFailed"],
]);

function FailureText({ failure: { code, status, message } }: { failure: Failure }) {
  const t = useText();
  const words = OWN_WORDS.get(code);
  return (
    <>
      {words ? t(words, { reason: message }) : message} {code === "MODEL_UNUSABLE" && `(${message}) `}
      <code>{status === undefined ? code : `${code} ${status}`}</code>
    </>
  );
}

export function RetryNote({ data }: { data: RetryData }) {
  const t = useText();
  const open = useLocation().status !== "closed";
  const now = useNow((time) => open && time < data.dueAt);
  // The browser's clock may be behind the server's.
  const seconds = open ? Math.ceil(Math.min(data.delayMs, data.dueAt - now) / 1000) : 0;
  const count = { retry: data.retry, max: data.maxRetries };
  return (
    <Note icon={RotateCw}>
      {seconds > 0 ? t("retryIn", { ...count, seconds }) : t("retried", count)} <FailureText failure={data.failure} />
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
