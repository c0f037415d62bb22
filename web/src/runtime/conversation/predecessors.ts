import { boundary, ensure, Groups } from "../collections";
import type { Previous, Reader } from "./definition";
import type { Fold } from "./fold";

interface Started {
  seq: number;
  fold: Fold;
}

/** Answers `reader.previous`, and remembers who asked, so that they can be replayed when the answer changes. */
export class Predecessors {
  private readonly started = new Map<string, Started[]>();
  private readonly answers = new Map<Fold, Map<string, Fold | undefined>>();
  private readonly askersOfKind = new Groups<string, Fold>();
  private readonly dependents = new Groups<Fold, Fold>();

  add(fold: Fold, seq: number): void {
    const list = ensure(this.started, fold.definition.kind, () => []);
    list.splice(boundary(list, (other) => other.seq < seq), 0, { seq, fold });
  }

  remove(fold: Fold, seq: number): void {
    const list = this.started.get(fold.definition.kind) ?? [];
    list.splice(boundary(list, (other) => other.seq < seq), 1);
    this.forget(fold);
  }

  /** Runs `start` with a reader that works for that long only. Its questions replace the fold's earlier ones. */
  reading(fold: Fold, hasMore: boolean, start: (reader: Reader) => void): void {
    this.forget(fold);
    let open = true;
    const previous = (kind: string): Previous => {
      if (!open) throw new Error("reader.previous works in start only");
      const found = this.nearest(kind, fold);
      ensure(this.answers, fold, () => new Map<string, Fold | undefined>()).set(kind, found);
      this.askersOfKind.add(kind, fold);
      if (!found) return { found: false, provisional: hasMore };
      this.dependents.add(found, fold);
      return { found: true, id: found.id, state: found.state };
    };
    try {
      start({ previous });
    } finally {
      open = false;
    }
  }

  dependentsOf(fold: Fold): Fold[] {
    return this.dependents.get(fold);
  }

  /** Those who would now be given another predecessor of this kind. */
  outdated(kind: string): Fold[] {
    return this.askersOfKind.get(kind).filter((fold) => this.answers.get(fold)?.get(kind) !== this.nearest(kind, fold));
  }

  /** Those who were given none. */
  missed(): Fold[] {
    return [...this.answers].filter(([, answers]) => [...answers.values()].includes(undefined)).map(([fold]) => fold);
  }

  private nearest(kind: string, asker: Fold): Fold | undefined {
    const list = this.started.get(kind) ?? [];
    const { seq } = asker.anchor;
    return list[boundary(list, (other) => other.seq < seq) - 1]?.fold;
  }

  private forget(fold: Fold): void {
    for (const [kind, found] of this.answers.get(fold) ?? []) {
      this.askersOfKind.delete(kind, fold);
      if (found) this.dependents.delete(found, fold);
    }
    this.answers.delete(fold);
  }
}
