import type { EventRecord, Imported, Records, SessionEvent } from "../../generated/protocol";
import type { Assembler } from "../conversation/assembler";
import type { LoggedEvent, TransientEvent } from "../conversation/definition";
import { Store } from "../store";
import type { LiveSink } from "./live-reply";

type Consumer = Pick<Assembler, "replace" | "prepend" | "append" | "retire">;

export function eventOf({ event, view }: EventRecord): LoggedEvent {
  return view ? { ...event, view } : event;
}

/** The loaded part of a log: a contiguous run that ends at the newest event, plus the reply being written. */
export class EventWindow implements LiveSink {
  readonly hasMore = new Store(false);
  /** Whether a turn is open. `undefined` if the loaded events do not say. */
  readonly turnOpen = new Store<boolean | undefined>(undefined);
  /** A summary was asked for and has not come. The request shares no id with its end, so no node can tell. */
  readonly compacting = new Store(false);
  /** Where an imported log ends. It is loaded whenever an event before it is. */
  readonly imported = new Store<(Imported & { seq: number }) | undefined>(undefined);
  private events: LoggedEvent[] = [];
  private transients: TransientEvent[] = [];

  constructor(private readonly consumer: Consumer) {}

  get oldestSeq(): number | undefined {
    return this.events[0]?.seq;
  }

  get newestSeq(): number | undefined {
    return this.events.at(-1)?.seq;
  }

  replace({ records, hasMore }: Records): void {
    this.events = records.map(eventOf);
    this.transients = [];
    this.hasMore.set(hasMore);
    this.turnOpen.set(undefined);
    this.compacting.set(false);
    this.imported.set(undefined);
    for (const event of this.events) this.track(event);
    this.rebuild();
  }

  /** Takes the part of a page that is older than the window. A page that does not reach the window is dropped. */
  prepend({ records, hasMore }: Records): void {
    const oldest = this.oldestSeq ?? 0;
    const older = records.map(eventOf).filter(({ seq }) => seq < oldest);
    if (records.length > 0 && older.at(-1)?.seq !== oldest - 1) return;
    if (!this.imported.get()) for (const event of older) this.trackImport(event);
    this.events = older.concat(this.events);
    this.hasMore.set(hasMore);
    this.consumer.prepend(older, hasMore);
  }

  append(event: LoggedEvent): void {
    this.events.push(event);
    this.track(event);
    this.consumer.append(event);
  }

  appendTransient(event: TransientEvent): void {
    this.transients.push(event);
    this.consumer.append(event);
  }

  retireTransients(): void {
    if (this.transients.length > 0) this.consumer.retire(this.transients.splice(0));
  }

  rebuild(): void {
    this.consumer.replace([...this.events, ...this.transients], this.hasMore.get());
  }

  private trackImport(event: SessionEvent): void {
    if (event.type === "session/imported") this.imported.set({ ...event.data, seq: event.seq });
  }

  private track(event: SessionEvent): void {
    const { type } = event;
    this.trackImport(event);
    if (type === "turn/end") this.turnOpen.set(false);
    else if (type === "turn/start" || type === "step/start") this.turnOpen.set(true);
    else if (type === "compaction/requested") this.compacting.set(true);
    else if (type === "compaction/end" || type === "compaction/failed") this.compacting.set(false);
  }
}
