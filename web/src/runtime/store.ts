import { Notifier } from "./notifier";

/** What a component can subscribe to. `get` gives the same reference until the value changes. */
export interface Readable<T> {
  get: () => T;
  subscribe: (listener: () => void) => () => void;
}

export class Listeners {
  private readonly all = new Set<() => void>();

  readonly add = (listener: () => void): (() => void) => {
    this.all.add(listener);
    return () => void this.all.delete(listener);
  };

  readonly call = (): void => {
    for (const listener of [...this.all]) listener();
  };
}

export class Store<T> implements Readable<T> {
  private readonly listeners = new Listeners();
  private readonly notifier = new Notifier(this.listeners.call);
  readonly subscribe = this.listeners.add;

  constructor(private value: T) {}

  readonly get = (): T => this.value;

  /** Listeners hear of it in a microtask. */
  set(value: T): void {
    if (Object.is(value, this.value)) return;
    this.value = value;
    this.notifier.request("immediate");
  }

  /** Listeners hear of it before this returns. */
  setNow(value: T): void {
    this.value = value;
    this.notifier.now();
  }

  patch(change: Partial<T>): void {
    const next = { ...this.value, ...change };
    if (!shallowEqual(next, this.value)) this.set(next);
  }
}

export function shallowEqual(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (!isPlain(a) || !isPlain(b) || Array.isArray(a) !== Array.isArray(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => key in b && Object.is(a[key], b[key]));
}

function isPlain(value: unknown): value is Record<string, unknown> {
  return Array.isArray(value) || (typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype);
}

/** Reads a part of `source`. A result that is `equal` to the last one is returned as the last one. */
export function select<T, Part>(source: Readable<T>) {
  let last: { value: T; selector: unknown; part: Part } | undefined;
  return (selector: (value: T) => Part, equal: (a: Part, b: Part) => boolean = Object.is): Part => {
    const value = source.get();
    if (last && last.value === value && last.selector === selector) return last.part;
    const part = selector(value);
    last = { value, selector, part: last && equal(last.part, part) ? last.part : part };
    return last.part;
  };
}
