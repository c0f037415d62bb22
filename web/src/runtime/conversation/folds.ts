import { Groups } from "../collections";
import { contextKey, type Definition, type Match, type WindowEvent } from "./definition";
import { Fold } from "./fold";
import { Predecessors } from "./predecessors";
import { Timeline, UNRESOLVED } from "./timeline";

/** Runs a definition's code, and reports what it throws. */
export type Guard = <T>(definition: Definition, run: () => T) => T | undefined;

/** Every fold of one window. Changes are entered first, and `settle` then replays what they put in doubt. */
export class Folds {
  private readonly byKey = new Map<string, Fold>();
  private readonly byLocation = new Groups<string, Fold>();
  private readonly timeline = new Timeline();
  private readonly predecessors = new Predecessors();
  private readonly stale = new Set<Fold>();
  private readonly unplaced = new Set<Fold>();
  /** Kinds that gained or lost a start anywhere but at the window's end. */
  private readonly reordered = new Set<string>();
  private newest = -Infinity;

  constructor(
    private hasMore: boolean,
    private readonly guard: Guard,
    private readonly changed: (fold: Fold) => void,
  ) {}

  get(key: string): Fold | undefined {
    return this.byKey.get(key);
  }

  keys(): Iterable<string> {
    return this.byKey.keys();
  }

  /** Call for every event, before its matches are added. Says whether a location's status changed. */
  note(event: WindowEvent): boolean {
    this.newest = Math.max(this.newest, event.seq);
    const location = this.timeline.note(event);
    if (location !== undefined) this.relocate(location);
    return location !== undefined;
  }

  add(definition: Definition, match: Match): Fold {
    const fold = this.byKey.get(contextKey(definition.kind, match.id)) ?? new Fold(definition, match.id);
    fold.insert(match);
    this.byKey.set(fold.key, fold);
    this.changed(fold);
    if (fold.anchor === match.event) this.unplaced.add(fold);
    if (match.role === "start") {
      this.predecessors.add(fold, match.event.seq);
      if (match.event.seq < this.newest) this.reordered.add(definition.kind);
    }
    if (match.role === "start" || match !== fold.latest || this.stale.has(fold)) {
      this.stale.add(fold);
    } else {
      for (const dependent of this.predecessors.dependentsOf(fold)) this.stale.add(dependent);
      fold.advance(match);
    }
    return fold;
  }

  remove(fold: Fold, events: ReadonlySet<WindowEvent>): void {
    const { start } = fold;
    fold.remove(events);
    if (start && !fold.start) {
      this.predecessors.remove(fold, start.event.seq);
      this.reordered.add(fold.definition.kind);
    }
    this.changed(fold);
    if (fold.empty) {
      this.byKey.delete(fold.key);
      this.byLocation.delete(fold.location.key, fold);
    } else {
      // What is left may be too little for a node, as it would be in a window that never had the rest.
      fold.published = false;
      this.stale.add(fold);
      this.unplaced.add(fold);
    }
  }

  /** An older page came, and may answer what was left open at the window's start. */
  extended(hasMore: boolean): void {
    if (hasMore !== this.hasMore) for (const fold of this.predecessors.missed()) this.stale.add(fold);
    this.hasMore = hasMore;
    this.relocate(UNRESOLVED.key);
  }

  settle(): void {
    for (const kind of this.reordered) for (const fold of this.predecessors.outdated(kind)) this.stale.add(fold);
    this.reordered.clear();
    // A set's iterator also visits what is added on the way, which makes this transitive.
    for (const fold of this.stale) for (const dependent of this.predecessors.dependentsOf(fold)) this.stale.add(dependent);
    // A dependency always points back in the log, so in this order each fold is replayed once.
    const stale = [...this.stale].sort((a, b) => a.anchor.seq - b.anchor.seq);
    this.stale.clear();
    for (const fold of stale) {
      this.changed(fold);
      this.guard(fold.definition, () => this.predecessors.reading(fold, this.hasMore, (reader) => fold.replay(reader)));
    }
    for (const fold of this.unplaced) this.place(fold);
    this.unplaced.clear();
  }

  private relocate(location: string): void {
    for (const fold of this.byLocation.get(location)) this.unplaced.add(fold);
  }

  private place(fold: Fold): void {
    const location = this.timeline.locate(fold.anchor, this.hasMore);
    if (location !== fold.location) this.changed(fold);
    if (location.key !== fold.location.key) this.byLocation.delete(fold.location.key, fold);
    this.byLocation.add(location.key, fold);
    fold.location = location;
  }
}
