import type { Chunk, Packed } from "../../generated/protocol";

export interface TimedChunk {
  time: number;
  chunk: Chunk;
}

/** The chunks that a packed stream stands for, one per delta. */
export function unpack(stream: readonly Packed[]): TimedChunk[] {
  return stream.flatMap((packed) => {
    if (packed.type === "chunk") return [{ time: packed.time, chunk: packed.chunk }];
    let time = packed.time0;
    return deltas(packed).map((chunk, position) => ({ time: (time += packed.dt[position - 1] ?? 0), chunk }));
  });
}

function deltas(run: Exclude<Packed, { type: "chunk" }>): Chunk[] {
  const { index } = run;
  if (run.type === "tool-call-chunks") {
    return run.args.map((argumentsDelta) => ({ type: "tool-call-delta", index, id: run.id, name: run.name, argumentsDelta }));
  }
  const type = run.type === "text-chunks" ? "text-delta" : "reasoning-delta";
  return run.texts.map((text) => ({ type, index, text }));
}
