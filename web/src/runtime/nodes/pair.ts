import type { Definition, Target, WindowEvent } from "../conversation/definition";

type Of<Type> = Extract<WindowEvent, { type: Type }>;

interface Pair<Start, End, Data> {
  kind: string;
  target?: Target;
  types: [start: Start, end: End];
  id(event: Of<Start> | Of<End>): string;
  start(event: Of<Start>): Data;
  end(data: Data, event: Of<End>): Data;
}

/** A node made of an event that opens something and one that closes it. */
export function pair<Start extends WindowEvent["type"], End extends WindowEvent["type"], Data>(spec: Pair<Start, End, Data>): Definition<Data, Data> {
  const [opens, closes] = spec.types;
  return {
    kind: spec.kind,
    target: spec.target ?? "chat",
    match: (event) => (event.type === opens || event.type === closes ? { id: spec.id(event as Of<Start>), role: event.type === opens ? "start" : "update" } : null),
    start: ({ event }) => spec.start(event as Of<Start>),
    update: (data, { event }) => spec.end(data, event as Of<End>),
    buildViewNode: ({ state }) => (state === undefined ? null : { data: state }),
  };
}
