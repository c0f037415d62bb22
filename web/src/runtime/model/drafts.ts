import { ensure } from "../collections";
import type { Shelf } from "../shelf";
import { type Readable, Store } from "../store";

/** A session's id, or `null` for the start page, where there is none yet. */
export type Recipient = string | null;

/** Text that was typed and not sent. It outlives a reload. */
export class Drafts {
  private readonly texts = new Map<Recipient, Store<string>>();

  constructor(private readonly shelf: Shelf) {}

  text(to: Recipient): Readable<string> {
    return this.store(to);
  }

  set(to: Recipient, text: string): void {
    this.store(to).setNow(text);
    this.shelf.set(to ?? "", text);
  }

  /** Puts text before whatever is being typed. */
  restore(to: Recipient, text: string): void {
    this.set(to, [text, this.store(to).get()].filter(Boolean).join("\n\n"));
  }

  move(from: Recipient, to: Recipient): void {
    this.restore(to, this.store(from).get());
    this.set(from, "");
  }

  private store(to: Recipient): Store<string> {
    return ensure(this.texts, to, () => new Store(this.shelf.get(to ?? "") ?? ""));
  }
}
