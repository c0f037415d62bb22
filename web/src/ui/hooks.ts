import { createContext, type Context, use, useMemo, useSyncExternalStore } from "react";
import type { Account } from "../runtime/client";
import type { Session } from "../runtime/model/session";
import { type Readable, select } from "../runtime/store";
import { preferences } from "./preferences";
import { type Translate, translator } from "./strings";

export const AccountContext = createContext<Account | undefined>(undefined);
export const SessionContext = createContext<Session | undefined>(undefined);

export function useProvided<T>(context: Context<T | undefined>): T {
  const value = use(context);
  if (value === undefined) throw new Error("a component is outside its provider");
  return value;
}

export const useAccount = () => useProvided(AccountContext);
export const useSession = () => useProvided(SessionContext);

export function useStore<T>(store: Readable<T>): T {
  return useSyncExternalStore(store.subscribe, store.get, store.get);
}

/** A value that the host computed. `undefined` means that the capability is absent. */
export function useProjection(key: string): unknown;
export function useProjection<T>(key: string, selector: (value: unknown) => T, equal?: (a: T, b: T) => boolean): T;
export function useProjection(key: string, selector?: (value: unknown) => unknown, equal?: (a: unknown, b: unknown) => boolean): unknown {
  const value = useSession().projections.value(key);
  const selection = useMemo(() => select<unknown, unknown>(value), [value]);
  const get = () => selection(selector ?? identity, equal);
  return useSyncExternalStore(value.subscribe, get, get);
}

const identity = (value: unknown) => value;
const NO_TURN: Readable<undefined> = { get: () => undefined, subscribe: () => () => undefined };

/** Whether a turn runs: by the log once it is loaded, and by the list's row until then. */
export function useRunning(session: Session | undefined): boolean {
  const { list } = useAccount().sessions;
  const listed = useSyncExternalStore(list.state.subscribe, () => (session && list.row(session.id)?.running) ?? false);
  return useStore(session?.window.turnOpen ?? NO_TURN) ?? listed;
}

export function useText(): Translate {
  const { language } = useStore(preferences);
  return useMemo(() => translator(language), [language]);
}
