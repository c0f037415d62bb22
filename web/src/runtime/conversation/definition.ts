import type { Chunk, SessionEvent, StepRef, ToolView } from "../../generated/protocol";
import type { Publication } from "../notifier";

/** A piece of a reply that is still being written. Its `seq` is a fraction, and it leaves the window again. */
export type TransientEvent = { seq: number; time: number } & (
  | { type: "live/start"; data: StepRef }
  | { type: "live/chunk"; data: StepRef & { chunk: Chunk } }
);

/** A logged event, with the card that the host derived for it, if any. */
export type LoggedEvent = SessionEvent & { view?: ToolView };

/** The types that this build knows. A log may hold others, which go to the fallback. */
export type WindowEvent = LoggedEvent | TransientEvent;

export type Target = "chat" | "trajectory";

export type LocationStatus = "open" | "closed" | "unknown";

/** Where in the session a node sits. `key` is its identity, which a change of status leaves alone. */
export type Location = { key: string; status: LocationStatus } & (
  | { kind: "session" | "unresolved" }
  | { kind: "turn"; turn: number }
  | { kind: "step"; turn: number; step: number }
);

export interface Claim {
  /** Carried by the event itself, and never used for a second start. */
  id: string;
  role: "start" | "update";
}

export interface Match extends Claim {
  event: WindowEvent;
}

export type Previous = { found: true; id: string; state: unknown } | { found: false; provisional: boolean };

export interface Reader {
  /** The nearest context of `kind` that started earlier. A miss is provisional while older pages remain. */
  previous(kind: string): Previous;
}

export interface Context<State> {
  readonly key: string;
  readonly id: string;
  /** `undefined` until the start is in the window. */
  readonly state: State | undefined;
  /** The newest match. If it holds a whole value, a node can be built from it before the start is loaded. */
  readonly latest: Match;
  readonly location: Location;
}

/** Step data is built first, so that turn data can sum it up. */
export type Scope = { kind: "step" } | { kind: "turn"; steps(kind: string): unknown[] };

export type Visibility = "visible" | "hidden";

export interface NodeContent<Data> {
  data: Data;
  visibility?: Visibility;
}

/** Folds one family of events into a node. Every member is a pure function of its arguments. */
export interface Definition<State = unknown, Data = unknown> {
  kind: string;
  target?: Target;
  match(event: WindowEvent): Claim | null;
  start(match: Match, reader: Reader): State;
  update(state: State, match: Match): State;
  /** `immediate` by default. */
  publication?(match: Match): Publication;
  /** A value for the context's step or turn, which renderers read by this definition's kind. `null` gives none. */
  buildLocationData?(context: Context<State>, scope: Scope): unknown;
  /** `null` until there is something to show. After that, hide the node instead. */
  buildViewNode?(context: Context<State>): NodeContent<Data> | null;
}

export interface ViewNode<Data = unknown> {
  readonly key: string;
  readonly kind: string;
  readonly anchorSeq: number;
  readonly location: Location;
  readonly visibility: Visibility;
  readonly data: Data;
}

/** The length keeps `("a:b", "c")` apart from `("a", "b:c")`. */
export function contextKey(kind: string, id: string): string {
  return `${kind.length}:${kind}:${id}`;
}
