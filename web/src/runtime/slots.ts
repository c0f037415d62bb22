/** A place in the page that others fill, with one renderer per key. */
export interface Slot<Renderer> {
  get(key: string): Renderer | undefined;
}

/** `Shapes` maps each slot's name to the type of its renderers. A parent can only render what `declare` gave it. */
export class Slots<Shapes> {
  private readonly declared = new Map<keyof Shapes, Map<string, unknown>>();

  declare<Name extends keyof Shapes & string>(name: Name): Slot<Shapes[Name]> {
    if (this.declared.has(name)) throw new Error(`the slot "${name}" is declared twice`);
    const renderers = new Map<string, Shapes[Name]>();
    this.declared.set(name, renderers);
    return renderers;
  }

  /** Returns the function that empties the place again. */
  register<Name extends keyof Shapes & string>(name: Name, key: string, renderer: Shapes[Name]): () => void {
    const renderers = this.declared.get(name);
    if (!renderers) throw new Error(`the slot "${name}" is not declared`);
    if (renderers.has(key)) throw new Error(`the slot "${name}" already has a renderer for "${key}"`);
    renderers.set(key, renderer);
    return () => void renderers.delete(key);
  }
}
