import { type ReactNode, useEffect, useState } from "react";
import { Loading } from ".";
import { CallError } from "../../runtime/call-error";
import { explain } from "../failures";
import { useText } from "../hooks";

export interface Load<Value> {
  value: Value | undefined;
  error: CallError | undefined;
  /** The value answers an earlier question. */
  stale: boolean;
  again: () => void;
}

/** Asks again whenever `ask` or `version` changes, and keeps the last answer meanwhile. A delay spares the server each keystroke. */
export function useLoad<Value>(ask: () => Promise<Value>, { version = 0, delayMs = 0 } = {}): Load<Value> {
  const [answer, setAnswer] = useState<{ to?: unknown; value?: Value; error?: CallError }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let current = true;
    const run = () =>
      void ask().then(
        (value) => current && setAnswer({ to: ask, value }),
        (error: unknown) => current && setAnswer({ to: ask, error: CallError.from(error) }),
      );
    const timer = setTimeout(run, delayMs);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [ask, version, delayMs, round]);
  return { value: answer.value, error: answer.error, stale: answer.to !== ask, again: () => setRound((count) => count + 1) };
}

export function Loaded<Value>({ load: { value, error, again }, children }: { load: Load<Value>; children: (value: Value) => ReactNode }) {
  const t = useText();
  if (!error) return value === undefined ? <Loading label={t("loading")} /> : children(value);
  return (
    <p className="remark" role="alert">
      {explain(error, t)}{" "}
      <button className="link" onClick={again}>
        {t("tryAgain")}
      </button>
    </p>
  );
}
