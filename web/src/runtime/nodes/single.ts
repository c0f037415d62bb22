import type { Definition, Location, NodeContent, WindowEvent } from "../conversation/definition";

/** A chat node made of one event, whose `seq` is its id. `read` gives `undefined` for the events of others. */
export function single<Data>(
  kind: string,
  read: (event: WindowEvent) => Data | undefined,
  place: (data: Data, location: Location) => NodeContent<Data> = (data) => ({ data }),
): Definition<Data, Data> {
  return {
    kind,
    target: "chat",
    match: (event) => (read(event) === undefined ? null : { id: String(event.seq), role: "start" }),
    start: ({ event }) => read(event) as Data,
    update: (state) => state,
    buildViewNode: ({ state, location }) => (state === undefined ? null : place(state, location)),
  };
}

/** The transcript is what was appended to the model's surface. A replacement never changes what a person saw. */
export function appended(event: WindowEvent): boolean {
  return !("surfaceOp" in event) || typeof event.surfaceOp !== "object";
}
