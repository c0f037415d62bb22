import { boundary } from "../collections";
import { type Context, contextKey, type Definition, type Location, type Match, type Reader, type WindowEvent } from "./definition";
import { UNRESOLVED } from "./timeline";

/** The matches of one `(kind, id)` in log order, and the state that they fold to. */
export class Fold implements Context<unknown> {
  readonly key: string;
  state: unknown;
  location: Location = UNRESOLVED;
  /** A node was built, so it may no longer turn null. */
  published = false;
  start: Match | undefined;
  private matches: Match[] = [];

  constructor(
    readonly definition: Definition,
    readonly id: string,
  ) {
    this.key = contextKey(definition.kind, id);
  }

  get empty(): boolean {
    return this.matches.length === 0;
  }

  /** No update is older than the start, so the first match is the start if there is one. */
  get anchor(): WindowEvent {
    return (this.matches[0] as Match).event;
  }

  get latest(): Match {
    return this.matches.at(-1) as Match;
  }

  /** Puts the match in its place, or throws and changes nothing. */
  insert(match: Match): void {
    const { seq } = match.event;
    const index = boundary(this.matches, (other) => other.event.seq < seq);
    if (match.role === "start" && this.start) throw new Error(`"${this.id}" starts twice, at ${this.start.event.seq} and ${seq}`);
    if (match.role === "start" ? index > 0 : this.start && index === 0) throw new Error(`"${this.id}" has an update older than its start`);
    this.matches.splice(index, 0, match);
    if (match.role === "start") this.start = match;
  }

  remove(events: ReadonlySet<WindowEvent>): void {
    this.matches = this.matches.filter((match) => !events.has(match.event));
    if (this.start && events.has(this.start.event)) this.start = undefined;
  }

  /** Applies the newest match alone. */
  advance(match: Match): void {
    if (this.state !== undefined) this.adopt(this.definition.update(this.state, match), "update");
  }

  replay(reader: Reader): void {
    this.state = undefined;
    if (!this.start) return;
    this.adopt(this.definition.start(this.start, reader), "start");
    for (const match of this.matches) if (match !== this.start) this.advance(match);
  }

  private adopt(state: unknown, member: string): void {
    if (state === undefined) throw new Error(`${member} of "${this.id}" returned undefined`);
    this.state = state;
  }
}
