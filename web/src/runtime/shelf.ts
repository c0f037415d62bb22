/** A named part of the browser's storage. Storage may be full or forbidden, and then the page goes on without it. */
export class Shelf {
  constructor(
    private readonly storage: () => Storage,
    private readonly prefix = "remuda/",
  ) {}

  within(name: string): Shelf {
    return new Shelf(this.storage, `${this.prefix}${name}/`);
  }

  get(key: string): string | undefined {
    return this.attempt((storage) => storage.getItem(this.prefix + key)) ?? undefined;
  }

  /** An empty value removes the key. */
  set(key: string, value: string): void {
    this.attempt((storage) => (value ? storage.setItem(this.prefix + key, value) : storage.removeItem(this.prefix + key)));
  }

  keys(): string[] {
    const all = this.attempt((storage) => Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? ""));
    return (all ?? []).filter((key) => key.startsWith(this.prefix)).map((key) => key.slice(this.prefix.length));
  }

  clear(chosen: (key: string) => boolean = () => true): void {
    for (const key of this.keys().filter(chosen)) this.set(key, "");
  }

  private attempt<T>(use: (storage: Storage) => T): T | undefined {
    try {
      return use(this.storage());
    } catch {
      return undefined;
    }
  }
}
