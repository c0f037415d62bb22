import type { Projections } from "../../generated/protocol";
import { ensure } from "../collections";
import { type Readable, Store } from "../store";

/** Whole values that the host computed, by key. It knows no key, so a new projection needs no code here. */
export class ProjectionStore {
  private readonly cells = new Map<string, Store<unknown>>();
  /** A key with no entry is blank, or holds a value cached from the list. */
  private readonly seqs = new Map<string, number>();

  /** The same object for the same key. Its value is `undefined` while the capability is absent. */
  value(key: string): Readable<unknown> {
    return this.cell(key);
  }

  apply(key: string, value: unknown, seq: number): void {
    if (seq <= (this.seqs.get(key) ?? -Infinity)) return;
    this.seqs.set(key, seq);
    this.cell(key).set(value);
  }

  applyCached(values: Record<string, unknown>): void {
    for (const [key, value] of Object.entries(values)) if (!this.seqs.has(key)) this.cell(key).set(value);
  }

  seed({ asOfSeq, values }: Projections): void {
    for (const [key, cell] of this.cells) if (!this.seqs.has(key)) cell.set(undefined);
    for (const [key, value] of Object.entries(values)) this.apply(key, value, asOfSeq);
  }

  private cell(key: string): Store<unknown> {
    return ensure(this.cells, key, () => new Store<unknown>(undefined));
  }
}
