import { ensure, Groups } from "../collections";
import { Listeners, shallowEqual } from "../store";
import type { Scope } from "./definition";
import type { Fold } from "./fold";
import type { Guard } from "./folds";
import { locationKey } from "./timeline";

interface Contribution {
  kind: string;
  seq: number;
  turn: number;
  step: number | undefined;
  value: unknown;
}

/** What definitions publish on a step or a turn. Of two contexts of one kind, the later one is read. */
export class LocationData {
  private readonly listeners = new Listeners();
  /** By scope and then by context key. */
  private readonly given = { step: new Map<string, Contribution>(), turn: new Map<string, Contribution>() };
  private readonly byLocation = new Groups<string, Contribution>();
  private readonly stepsOfTurn = new Map<number, Set<number>>();
  /** The contexts that may have read a turn's step data. */
  private readonly turnBuilders = new Groups<number, string>();
  readonly subscribe = this.listeners.add;

  get(kind: string, turn: number, step?: number): unknown {
    const ofKind = this.byLocation.get(locationKey(turn, step)).filter((given) => given.kind === kind);
    return ofKind.sort((a, b) => a.seq - b.seq).at(-1)?.value;
  }

  rebuild(keys: ReadonlySet<string>, find: (key: string) => Fold | undefined, guard: Guard): void {
    const turns = new Set<number>();
    for (const key of keys) this.build("step", key, find(key), guard, turns);
    const again = [...turns].flatMap((turn) => this.turnBuilders.get(turn));
    for (const key of new Set([...keys, ...again])) this.build("turn", key, find(key), guard, turns);
    if (turns.size > 0) this.listeners.call();
  }

  private build(level: Scope["kind"], key: string, fold: Fold | undefined, guard: Guard, changed: Set<number>): void {
    const before = this.given[level].get(key);
    const after = fold && this.contribution(level, fold, guard);
    if (before && after && shallowEqual(before.value, after.value)) after.value = before.value;
    if (shallowEqual(before, after)) return;
    if (before) {
      this.given[level].delete(key);
      this.byLocation.delete(locationKey(before.turn, before.step), before);
      changed.add(before.turn);
    }
    if (after) {
      this.given[level].set(key, after);
      this.byLocation.add(locationKey(after.turn, after.step), after);
      if (after.step !== undefined) ensure(this.stepsOfTurn, after.turn, () => new Set<number>()).add(after.step);
      changed.add(after.turn);
    }
  }

  private contribution(level: Scope["kind"], fold: Fold, guard: Guard): Contribution | undefined {
    const { definition, location } = fold;
    if (!definition.buildLocationData || !("turn" in location) || (level === "step" && location.kind !== "step")) return undefined;
    const { turn } = location;
    const steps = (kind: string) => {
      this.turnBuilders.add(turn, fold.key);
      const numbers = [...(this.stepsOfTurn.get(turn) ?? [])].sort((a, b) => a - b);
      return numbers.map((step) => this.get(kind, turn, step)).filter((value) => value !== undefined);
    };
    const value = guard(definition, () => definition.buildLocationData?.(fold, level === "step" ? { kind: level } : { kind: level, steps }));
    if (value === null || value === undefined) return undefined;
    const step = level === "step" && location.kind === "step" ? location.step : undefined;
    return { kind: definition.kind, seq: fold.anchor.seq, turn, step, value };
  }
}
