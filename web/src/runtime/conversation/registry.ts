import { Listeners } from "../store";
import type { Definition } from "./definition";

/** The definitions in force. Open conversations are rebuilt when they change. */
export class Registry {
  private readonly listeners = new Listeners();
  private list: readonly Definition[] = [];
  readonly subscribe = this.listeners.add;

  constructor(
    definitions: readonly Definition[],
    /** Asked only about events that nobody else matched. */
    readonly fallback?: Definition,
  ) {
    for (const definition of definitions) this.register(definition);
  }

  get definitions(): readonly Definition[] {
    return this.list;
  }

  /** Returns the function that removes the definition again. */
  register(definition: Definition): () => void {
    const { kind } = definition;
    if ([...this.list, this.fallback].some((other) => other?.kind === kind)) throw new Error(`the kind "${kind}" is registered twice`);
    if (!definition.target !== !definition.buildViewNode) throw new Error(`"${kind}" needs both target and buildViewNode, or neither`);
    this.change([...this.list, definition]);
    return () => this.change(this.list.filter((other) => other !== definition));
  }

  private change(list: readonly Definition[]): void {
    this.list = list;
    this.listeners.call();
  }
}
