import { Notifier, type Scheduler } from "../notifier";
import type { Definition, Target, TransientEvent, WindowEvent } from "./definition";
import type { Fold } from "./fold";
import { Folds, type Guard } from "./folds";
import { LocationData } from "./location-data";
import type { Registry } from "./registry";
import { View } from "./view";

/** A definition threw, or the log broke one of its rules. */
export class DefinitionError extends Error {
  constructor(
    readonly kind: string,
    cause: unknown,
  ) {
    super(`${kind}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}

export interface AssemblerOptions {
  scheduler?: Scheduler;
  /** With this, the other nodes go on after an error. Without it, the error is thrown. */
  onError?: (error: DefinitionError) => void;
}

/** Turns a window of events into nodes. Equal windows give equal nodes, whichever way the events came in. */
export class Assembler {
  readonly views: Record<Target, View> = { chat: new View(), trajectory: new View() };
  readonly locationData = new LocationData();
  private readonly notifier: Notifier;
  private readonly dirty = new Set<string>();
  private readonly transients = new Map<WindowEvent, Fold[]>();
  private folds: Folds;

  constructor(
    private readonly registry: Registry,
    private readonly options: AssemblerOptions = {},
  ) {
    this.notifier = new Notifier(() => this.publish(), options.scheduler);
    this.folds = this.emptyFolds(false);
  }

  /** Forgets everything and starts from these events. */
  replace(events: readonly WindowEvent[], hasMore: boolean): void {
    for (const key of this.folds.keys()) this.dirty.add(key);
    this.transients.clear();
    this.folds = this.emptyFolds(hasMore);
    this.enterAll(events);
  }

  /** Adds an older page, which must not overlap the window. */
  prepend(events: readonly WindowEvent[], hasMore: boolean): void {
    this.folds.extended(hasMore);
    this.enterAll(events);
  }

  /** Costs one `match` per definition and one look-up per match, at any window size. */
  append(event: WindowEvent): void {
    this.enter(event);
    this.folds.settle();
  }

  /** Takes transient events out, as if they had never come. */
  retire(events: readonly TransientEvent[]): void {
    const gone = new Set<WindowEvent>(events);
    for (const fold of new Set(events.flatMap((event) => this.transients.get(event) ?? []))) this.folds.remove(fold, gone);
    for (const event of events) this.transients.delete(event);
    this.folds.settle();
    this.notifier.request("immediate");
  }

  /** Publishes now what would be published later. */
  flush(): void {
    this.notifier.now();
  }

  private emptyFolds(hasMore: boolean): Folds {
    return new Folds(hasMore, this.guard, (fold) => this.dirty.add(fold.key));
  }

  private enterAll(events: readonly WindowEvent[]): void {
    for (const event of events.toSorted((a, b) => a.seq - b.seq)) this.enter(event);
    this.folds.settle();
    this.notifier.request("immediate");
  }

  private enter(event: WindowEvent): void {
    const folds: Fold[] = [];
    const offer = (definition: Definition) =>
      this.guard(definition, () => {
        const claim = definition.match(event);
        if (!claim) return;
        const match = { ...claim, event };
        folds.push(this.folds.add(definition, match));
        this.notifier.request(definition.publication?.(match) ?? "immediate");
      });
    // The start or end of a turn or step changes the location of nodes that never match it.
    if (this.folds.note(event)) this.notifier.request("immediate");
    for (const definition of this.registry.definitions) offer(definition);
    if (folds.length === 0 && this.registry.fallback) offer(this.registry.fallback);
    if (!Number.isInteger(event.seq)) this.transients.set(event, folds);
  }

  private publish(): void {
    const keys = new Set(this.dirty);
    const views = Object.values(this.views);
    this.dirty.clear();
    this.locationData.rebuild(keys, (key) => this.folds.get(key), this.guard);
    for (const key of keys) {
      const fold = this.folds.get(key);
      if (fold) this.guard(fold.definition, () => this.build(fold));
      if (!fold?.published) for (const view of views) view.remove(key);
    }
    for (const view of views) view.announce();
  }

  private build(fold: Fold): void {
    const { definition, key, location } = fold;
    const content = definition.buildViewNode?.(fold);
    if (!content || !definition.target) {
      if (fold.published) throw new Error(`the node "${fold.id}" turned null; hide it instead`);
      return;
    }
    const { data, visibility = "visible" } = content;
    fold.published = true;
    this.views[definition.target].put({ key, kind: definition.kind, anchorSeq: fold.anchor.seq, location, visibility, data });
  }

  private readonly guard: Guard = (definition, run) => {
    try {
      return run();
    } catch (cause) {
      const error = new DefinitionError(definition.kind, cause);
      if (!this.options.onError) throw error;
      this.options.onError(error);
      return undefined;
    }
  };
}
