import type { Plugin } from "../generated/protocol";
import { Store } from "./store";

export interface PluginSource {
  list(): Promise<Plugin[]>;
  load(url: string): Promise<unknown>;
}

export interface PluginFailure {
  /** Absent if it was the manifest that could not be read. */
  id?: string;
  reason: string;
}

/** One plugin's hold on the page. */
export interface PluginScope {
  /** Keeps the way to undo a registration. */
  own: (undo: () => void) => void;
  /** Undoes every registration, and tells the person why. */
  disable: (cause: unknown) => void;
}

/** Loads the operator's plugins. One that throws is disabled, and the others go on. */
export class Plugins {
  readonly failures = new Store<readonly PluginFailure[]>([]);
  private started = false;

  constructor(private readonly apiFor: (scope: PluginScope) => object) {}

  /** Modules load side by side and start in the manifest's order, so a clash always costs the same plugin. */
  async start(source: PluginSource): Promise<void> {
    if (this.started) return;
    this.started = true;
    const manifest = await source.list().catch((cause: unknown) => (this.report(undefined, cause), []));
    const modules = await Promise.allSettled(manifest.map(({ url }) => source.load(url)));
    await Promise.all(manifest.map(({ id }, index) => this.activate(id, modules[index])));
  }

  private async activate(id: string, loaded: PromiseSettledResult<unknown> | undefined): Promise<void> {
    const scope = this.scopeOf(id);
    try {
      if (loaded?.status !== "fulfilled") throw loaded?.reason;
      const { default: activate } = loaded.value as { default?: (api: object) => unknown };
      if (typeof activate !== "function") throw new Error("its default export is not a function");
      await activate(this.apiFor(scope));
    } catch (cause) {
      scope.disable(cause);
    }
  }

  private scopeOf(id: string): PluginScope {
    const undos: (() => void)[] = [];
    let disabled = false;
    return {
      own: (undo) => (disabled ? undo() : void undos.unshift(undo)),
      disable: (cause) => {
        if (disabled) return;
        disabled = true;
        this.report(id, cause);
        // The plugin may have thrown in the middle of an assembly or a render, which has to finish first.
        queueMicrotask(() => undos.forEach((undo) => undo()));
      },
    };
  }

  private report(id: string | undefined, cause: unknown): void {
    this.failures.set([...this.failures.get(), { id, reason: cause instanceof Error ? cause.message : String(cause) }]);
  }
}
