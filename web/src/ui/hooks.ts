import { createContext, type Context, use, useMemo, useSyncExternalStore } from "react";
import type { ContextPressure, ModelSelection, OutlineTurn, Permissions, SessionRole, SessionStats, SubagentEntry, Todo, TokenUsage, WorkspaceInfo } from "../generated/protocol";
import type { Account } from "../runtime/client";
import { reaches } from "../runtime/model/roles";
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

const ABSENT: Readable<undefined> = { get: () => undefined, subscribe: () => () => undefined };

export function useOptionalStore<T>(store: Readable<T> | undefined): T | undefined {
  return useStore<T | undefined>(store ?? ABSENT);
}

/** The shapes of the projections that the page shows. Any other key reads as `unknown`. */
export interface KnownProjections {
  title: string | null;
  todos: Todo[] | null;
  tokenUsage: TokenUsage;
  contextPressure: ContextPressure;
  modelSelection: ModelSelection;
  permissions: Permissions;
  turnOutline: OutlineTurn[];
  subagentCatalog: SubagentEntry[];
  sessionStats: SessionStats;
  workspace: WorkspaceInfo;
}

type Projection<Key> = Key extends keyof KnownProjections ? KnownProjections[Key] | undefined : unknown;

/** A value that the host computed. `undefined` means that the capability is absent. */
export function useProjection<Key extends string>(key: Key): Projection<Key>;
export function useProjection<Key extends string, T>(key: Key, selector: (value: Projection<Key>) => T, equal?: (a: T, b: T) => boolean): T;
export function useProjection(key: string, selector?: (value: unknown) => unknown, equal?: (a: unknown, b: unknown) => boolean): unknown {
  const value = useSession().projections.value(key);
  const selection = useMemo(() => select<unknown, unknown>(value), [value]);
  const get = () => selection(selector ?? identity, equal);
  return useSyncExternalStore(value.subscribe, get, get);
}

const identity = (value: unknown) => value;

/** Whether a turn runs: by the log once it is loaded, and by the list's row until then. */
export function useRunning(session: Session | undefined): boolean {
  const { list } = useAccount().sessions;
  const listed = useSyncExternalStore(list.state.subscribe, () => (session && list.row(session.id)?.running) ?? false);
  return useOptionalStore(session?.window.turnOpen) ?? listed;
}

/** Whether the person has this role or a higher one. Until that is known it holds, so that an owner's controls do not flicker. */
export function useMay(needed: SessionRole): boolean {
  return reaches(useOptionalStore(use(SessionContext)?.role) ?? "owner", needed);
}

export function useText(): Translate {
  const { language } = useStore(preferences);
  return useMemo(() => translator(language), [language]);
}
