/** The first index whose item is not `before` the place sought, in a sorted list. Appending needs no search. */
export function boundary<T>(items: readonly T[], before: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  if (high === 0 || before(items[high - 1] as T)) return high;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (before(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function ensure<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

/** Sets of values by key. An emptied set is dropped. */
export class Groups<K, V> {
  private readonly sets = new Map<K, Set<V>>();

  add(key: K, value: V): void {
    ensure(this.sets, key, () => new Set<V>()).add(value);
  }

  delete(key: K, value: V): void {
    const set = this.sets.get(key);
    if (set?.delete(value) && set.size === 0) this.sets.delete(key);
  }

  get(key: K): V[] {
    return [...(this.sets.get(key) ?? [])];
  }

  keys(): K[] {
    return [...this.sets.keys()];
  }
}
