export const SHEAF_ROWS = 16;

/** Groups rows into the runs that are mounted and unmounted together. A row stays in its sheaf as others come and go. */
export class Sheaves {
  private readonly known = new Set<string>();
  private byHead = new Map<string, readonly string[]>();

  /** A sheaf whose rows are the same keeps its reference. */
  group(keys: readonly string[]): (readonly string[])[] {
    const groups: string[][] = [];
    for (const key of keys) {
      const last = groups.at(-1);
      if (!last || this.byHead.has(key) || (last.length >= SHEAF_ROWS && !this.known.has(key))) groups.push([key]);
      else last.push(key);
      this.known.add(key);
    }
    const sheaves = groups.map((group) => {
      const old = this.byHead.get(group[0] as string);
      return old?.length === group.length && old.every((key, index) => key === group[index]) ? old : group;
    });
    this.byHead = new Map(sheaves.map((sheaf) => [sheaf[0] as string, sheaf]));
    return sheaves;
  }
}
