import { Assembler } from "../runtime/conversation/assembler";
import type { Definition, ViewNode, WindowEvent } from "../runtime/conversation/definition";
import { Registry } from "../runtime/conversation/registry";
import { ManualScheduler } from "./manual-scheduler";

/** An assembler on a clock that the test moves. */
export class Bench extends Assembler {
  constructor(
    definitions: readonly Definition[] | Registry,
    readonly clock = new ManualScheduler(),
  ) {
    super(definitions instanceof Registry ? definitions : new Registry(definitions), { scheduler: clock });
  }

  load(events: readonly WindowEvent[], hasMore = false): this {
    this.replace(events, hasMore);
    this.flush();
    return this;
  }

  nodes(): ViewNode[] {
    this.flush();
    return nodesOf(this);
  }

  /** The nodes, each with what `kinds` published on its step and turn. */
  picture(kinds: readonly string[]) {
    return this.nodes().map((node) => {
      const { location } = node;
      const read = (step?: number) => kinds.map((kind) => ("turn" in location ? this.locationData.get(kind, location.turn, step) : undefined));
      return { ...node, turnData: read(), stepData: location.kind === "step" ? read(location.step) : [] };
    });
  }
}

export function nodesOf({ views }: Assembler): ViewNode[] {
  return Object.values(views).flatMap((view) => view.order.get().map((key) => view.get(key) as ViewNode));
}
