import { useState } from "react";
import { CallError } from "../../runtime/call-error";
import { explain } from "../failures";
import { useText } from "../hooks";

/** For actions whose failure is shown in place. `run` says whether the action worked. */
export function useAction() {
  const t = useText();
  const [{ busy, error }, setState] = useState<{ busy: boolean; error?: CallError }>({ busy: false });
  const run = async (action: Promise<unknown>): Promise<boolean> => {
    setState({ busy: true });
    const failure = await action.then(() => undefined, (cause: unknown) => CallError.from(cause));
    setState({ busy: false, error: failure });
    return !failure;
  };
  const problem = error && (
    <p className="problem" role="alert">
      {explain(error, t)}
    </p>
  );
  return { run, busy, problem };
}
