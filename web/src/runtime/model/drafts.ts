import { ensure } from "../collections";
import type { Shelf } from "../shelf";
import { type Readable, Store } from "../store";
import { type Enclosure, parseEnclosures } from "./enclosure";

/** A session's id, or `null` for the start page, where there is none yet. */
export type Recipient = string | null;

/** What was typed or attached and not sent. It outlives a reload, but for files, which storage cannot hold. */
export class Drafts {
  private readonly texts = new Map<Recipient, Store<string>>();
  private readonly enclosed = new Map<Recipient, Store<readonly Enclosure[]>>();

  constructor(private readonly shelf: Shelf) {}

  text(to: Recipient): Readable<string> {
    return this.store(to);
  }

  set(to: Recipient, text: string): void {
    this.store(to).setNow(text);
    this.shelf.set(to ?? "", text);
  }

  enclosures(to: Recipient): Store<readonly Enclosure[]> {
    return ensure(this.enclosed, to, () => new Store<readonly Enclosure[]>(parseEnclosures(this.shelf.within("with").get(to ?? ""))));
  }

  enclose(to: Recipient, enclosures: readonly Enclosure[]): void {
    const lasting = enclosures.filter(({ kind }) => kind === "session");
    this.enclosures(to).setNow(enclosures);
    this.shelf.within("with").set(to ?? "", lasting.length > 0 ? JSON.stringify(lasting) : "");
  }

  clear(to: Recipient): void {
    this.set(to, "");
    this.enclose(to, []);
  }

  /** Puts text before whatever is being typed. */
  restore(to: Recipient, text: string, enclosures: readonly Enclosure[] = []): void {
    this.enclose(to, [...enclosures, ...this.enclosures(to).get()]);
    this.set(to, [text, this.store(to).get()].filter(Boolean).join("\n\n"));
  }

  move(from: Recipient, to: Recipient): void {
    this.restore(to, this.store(from).get(), this.enclosures(from).get());
    this.clear(from);
  }

  private store(to: Recipient): Store<string> {
    return ensure(this.texts, to, () => new Store(this.shelf.get(to ?? "") ?? ""));
  }
}
