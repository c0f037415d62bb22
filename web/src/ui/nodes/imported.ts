import { use } from "react";
import { SessionContext, useOptionalStore } from "../hooks";

const useBoundary = () => useOptionalStore(use(SessionContext)?.window.imported);

/** Whether the event came from a file. What it refers to may not have come along. */
export function useIsImported(seq: number): boolean {
  return seq < (useBoundary()?.seq ?? -1);
}

/** An imported log names its subagents by the ids that they had elsewhere. `undefined` for any other id. */
export function useImportedSubagent(id: string): string | undefined {
  const subagents = useBoundary()?.subagents ?? {};
  return Object.hasOwn(subagents, id) ? subagents[id] : undefined;
}
