import { boundary } from "../collections";
import type { Location, LocationStatus, WindowEvent } from "./definition";

export const UNRESOLVED: Location = { kind: "unresolved", key: "unresolved", status: "unknown" };
const SESSION: Location = { kind: "session", key: "session", status: "open" };

interface Place {
  turn?: number;
  step?: number;
}

export function locationKey(turn: number, step?: number): string {
  return step === undefined ? `${turn}` : `${turn}.${step}`;
}

/** The turns and steps that the window shows. A location keeps its reference until its status changes. */
export class Timeline {
  /** Where the log stands after each start or end of a turn or step. */
  private readonly marks: (Place & { seq: number })[] = [];
  private readonly locations = new Map<string, Location>();

  /** Returns the key of the location whose status the event changed. */
  note(event: WindowEvent): string | undefined {
    const { type, seq } = event;
    const opens = type === "turn/start" || type === "step/start";
    if (!opens && type !== "turn/end" && type !== "step/end") return undefined;
    const { turn } = event.data;
    const step = type === "step/start" || type === "step/end" ? event.data.step : undefined;
    const after: Place = opens ? { turn, step } : type === "step/end" ? { turn } : {};
    this.marks.splice(boundary(this.marks, (mark) => mark.seq < seq), 0, { ...after, seq });

    const known = this.at(turn, step);
    if (known.status === "closed") return undefined;
    const status: LocationStatus = opens ? "open" : "closed";
    this.locations.set(known.key, { ...known, status });
    return known.key;
  }

  /** By the event's own coordinates, or else by the mark before it. Nothing is guessed about unloaded pages. */
  locate(event: WindowEvent, hasMore: boolean): Location {
    const place = ownPlace(event.data) ?? this.marks[boundary(this.marks, (mark) => mark.seq < event.seq) - 1];
    if (!place) return hasMore ? UNRESOLVED : SESSION;
    return place.turn === undefined ? SESSION : this.at(place.turn, place.step);
  }

  private at(turn: number, step: number | undefined): Location {
    const key = locationKey(turn, step);
    let location = this.locations.get(key);
    if (!location) {
      location = step === undefined ? { kind: "turn", key, turn, status: "unknown" } : { kind: "step", key, turn, step, status: "unknown" };
      this.locations.set(key, location);
    }
    return location;
  }
}

function ownPlace(data: unknown): Place | undefined {
  const { turn, step } = (data ?? {}) as Record<string, unknown>;
  return typeof turn === "number" ? { turn, step: typeof step === "number" ? step : undefined } : undefined;
}
