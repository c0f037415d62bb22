import { boundary, Groups } from "../collections";
import { Listeners, type Readable, shallowEqual } from "../store";
import type { ViewNode } from "./definition";

/** The nodes of one target. The order and each node are watched apart, so that new text repaints one row. */
export class View {
  private readonly nodes = new Map<string, ViewNode>();
  private readonly sorted: Pick<ViewNode, "key" | "anchorSeq">[] = [];
  private readonly orderListeners = new Listeners();
  private readonly nodeListeners = new Groups<string, () => void>();
  /** Made when it is read, so that an append does not pay for the window's size. */
  private keys: readonly string[] | undefined;
  private readonly touched = new Set<string>();
  private restructured = false;

  /** Every key in log order, hidden nodes included. */
  readonly order: Readable<readonly string[]> = {
    get: () => (this.keys ??= this.sorted.map(({ key }) => key)),
    subscribe: this.orderListeners.add,
  };

  get(key: string): ViewNode | undefined {
    return this.nodes.get(key);
  }

  node(key: string): Readable<ViewNode | undefined> {
    return {
      get: () => this.nodes.get(key),
      subscribe: (listener) => {
        this.nodeListeners.add(key, listener);
        return () => this.nodeListeners.delete(key, listener);
      },
    };
  }

  put(node: ViewNode): void {
    const old = this.nodes.get(node.key);
    // The very same object may have been changed in place, so only an equal copy counts as unchanged.
    if (old && old.data !== node.data && shallowEqual(old.data, node.data)) {
      node = { ...node, data: old.data };
      if (shallowEqual(old, node)) return;
    }
    if (old?.anchorSeq !== node.anchorSeq) {
      if (old) this.sorted.splice(this.indexOf(old), 1);
      this.sorted.splice(this.indexOf(node), 0, { key: node.key, anchorSeq: node.anchorSeq });
    }
    if (old?.anchorSeq !== node.anchorSeq || old.visibility !== node.visibility || old.location.key !== node.location.key) this.restructure();
    this.nodes.set(node.key, node);
    this.touched.add(node.key);
  }

  remove(key: string): void {
    const old = this.nodes.get(key);
    if (!old) return;
    this.sorted.splice(this.indexOf(old), 1);
    this.nodes.delete(key);
    this.touched.add(key);
    this.restructure();
  }

  /** Tells listeners what `put` and `remove` have changed. */
  announce(): void {
    const listeners = [...this.touched].flatMap((key) => this.nodeListeners.get(key));
    if (this.restructured) listeners.unshift(this.orderListeners.call);
    this.touched.clear();
    this.restructured = false;
    for (const listener of listeners) listener();
  }

  private restructure(): void {
    this.keys = undefined;
    this.restructured = true;
  }

  private indexOf({ anchorSeq, key }: ViewNode): number {
    return boundary(this.sorted, (other) => other.anchorSeq < anchorSeq || (other.anchorSeq === anchorSeq && other.key < key));
  }
}
