import { X } from "lucide-react";
import { CallError } from "../runtime/call-error";
import { Store } from "../runtime/store";
import { IconButton } from "./controls";
import { useStore, useText } from "./hooks";
import type { Translate } from "./strings";

const lastFailure = new Store<CallError | undefined>(undefined);

/** Waits for an action, shows its failure if there is one, and says whether it worked. */
export async function attempt(action: Promise<unknown>): Promise<boolean> {
  lastFailure.set(undefined);
  try {
    await action;
    return true;
  } catch (error) {
    lastFailure.set(CallError.from(error));
    return false;
  }
}

export function complain(message: string): void {
  lastFailure.set(new CallError("gateway/input-invalid", message));
}

export function explain(error: CallError, t: Translate): string {
  if (error.code === "network") return t("noAnswer");
  if (error.code === "file-lost") return t("fileLost", { name: error.message });
  if (error.code === "tenant/budget-exceeded") return t("budgetExceeded");
  if (error.code === "gateway/rate-limited") return t("rateLimited");
  if (error.code === "interaction/settled") return t("settled");
  return error.code === "session/queue-item-not-found" ? t("itemGone") : error.message;
}

export function FailureNotice() {
  const t = useText();
  const error = useStore(lastFailure);
  if (!error) return null;
  return (
    <div className="notice danger" role="alert">
      <p>{explain(error, t)}</p>
      <IconButton icon={X} label={t("dismiss")} onClick={() => lastFailure.set(undefined)} />
    </div>
  );
}
