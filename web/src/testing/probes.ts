import type { Definition, Previous, WindowEvent } from "../runtime/conversation/definition";

/** Definitions that use the parts of the assembler that no built-in one needs. */

function read(event: WindowEvent): { type: string; id: string } {
  return { type: event.type, id: (event.data as { id?: string } | null)?.id ?? "" };
}

export interface Job {
  ticks: number;
  /** Depends on every earlier job, so that a missed replay anywhere shows. */
  before: number | "unknown" | "none";
}

function total(previous: Previous): Job["before"] {
  if (!previous.found) return previous.provisional ? "unknown" : "none";
  const { ticks, before } = previous.state as Job;
  return 1 + ticks + (typeof before === "number" ? before : before.length * 100);
}

export const job: Definition<Job, Job> = {
  kind: "job",
  target: "chat",
  match(event) {
    const { type, id } = read(event);
    return type.startsWith("x-job/") ? { id, role: type === "x-job/start" ? "start" : "update" } : null;
  },
  start: (_, reader) => ({ ticks: 0, before: total(reader.previous("job")) }),
  update: (state) => ({ ...state, ticks: state.ticks + 1 }),
  publication: ({ role }) => (role === "start" ? "immediate" : "animation-frame"),
  buildLocationData: ({ state }, scope) => (state && scope.kind === "step" ? state.ticks : null),
  buildViewNode: ({ state }) => (state ? { data: state, visibility: state.ticks === 2 ? "hidden" : "visible" } : null),
};

/** Sums up the steps' data of `job` on the turn, and notes which reply came before the turn. */
export const tally: Definition<string, string> = {
  kind: "tally",
  target: "trajectory",
  match: (event) => (event.type === "turn/end" ? { id: String(event.data.turn), role: "start" } : null),
  start(_, reader) {
    const previous = reader.previous("assistant");
    return previous.found ? previous.id : `provisional: ${String(previous.provisional)}`;
  },
  update: (state) => state,
  buildLocationData: (_, scope) => (scope.kind === "turn" ? scope.steps("job") : null),
  buildViewNode: ({ state }) => (state === undefined ? null : { data: state }),
};
