import { createContext, use, useState } from "react";
import { SessionContext } from "../hooks";

export const RowKeyContext = createContext<string | undefined>(undefined);

const memories = new WeakMap<object, Map<string, boolean>>();

/** A flag that outlives its transcript row, which is unmounted when it is far from the screen. Elsewhere, plain state. */
export function useRemembered(name: string, initial: boolean): [boolean, (value: boolean) => void] {
  const [session, row] = [use(SessionContext), use(RowKeyContext)];
  const key = `${row ?? ""} ${name}`;
  const owner = row === undefined ? undefined : session;
  const [value, setValue] = useState(() => (owner && memories.get(owner)?.get(key)) ?? initial);
  const set = (next: boolean) => {
    if (owner) memories.set(owner, (memories.get(owner) ?? new Map<string, boolean>()).set(key, next));
    setValue(next);
  };
  return [value, set];
}
