import { CallError } from "../call-error";
import { Store } from "../store";
import type { Remote } from "../transport/remote";

export const IMPORT_ENDINGS = [".zip", ".jsonl", ".zstd"];

export const isImportable = ({ name }: File) => IMPORT_ENDINGS.some((ending) => name.toLowerCase().endsWith(ending));

export interface Import {
  file: File;
  /** From 0 to 1. */
  sent: number;
  /** Either is set when it has ended. One that ends with nothing to tell leaves the list. */
  warnings?: string[];
  error?: CallError;
}

/** Turns exported files into sessions. */
export class Importer {
  readonly imports = new Store<readonly Import[]>([]);

  constructor(private readonly remote: Remote) {}

  /** Sends the files one by one, and gives the id of the last session that was made. */
  async run(files: readonly File[]): Promise<string | undefined> {
    this.imports.set([...this.imports.get().filter(({ warnings, error }) => !warnings && !error), ...files.map((file) => ({ file, sent: 0 }))]);
    let last: string | undefined;
    for (const file of files) {
      try {
        const answer = await this.remote.upload("POST", "api/session.import", file, (sent) => this.change(file, { sent }));
        const { sessionId, warnings = [] } = answer as { sessionId: string; warnings?: string[] };
        if (warnings.length > 0) this.change(file, { warnings });
        else this.dismiss(file);
        last = sessionId;
      } catch (error) {
        this.change(file, { error: CallError.from(error) });
      }
    }
    return last;
  }

  dismiss(file: File): void {
    this.imports.set(this.imports.get().filter((one) => one.file !== file));
  }

  private change(file: File, change: Partial<Import>): void {
    this.imports.set(this.imports.get().map((one) => (one.file === file ? { ...one, ...change } : one)));
  }
}
