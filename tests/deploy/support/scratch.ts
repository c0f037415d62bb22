import { chmod, chown, copyFile, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { IS_ROOT, type Options, Program } from "./programs";

/** A directory outside the checkout, and the servers that use it. */
export class Scratch {
  path = "";
  private readonly programs: [Program, NodeJS.Signals][] = [];
  private count = 0;

  static async forTest(): Promise<Scratch> {
    const scratch = new Scratch();
    await scratch.open();
    onTestFinished(() => scratch.clear());
    return scratch;
  }

  static forFile(): Scratch {
    const scratch = new Scratch();
    beforeAll(() => scratch.open());
    afterAll(() => scratch.clear());
    return scratch;
  }

  async directory(name: string, user?: number): Promise<string> {
    const path = join(this.path, `${name}-${++this.count}`);
    await mkdir(path);
    await chmod(path, 0o755);
    if (user !== undefined && IS_ROOT) await chown(path, user, user);
    return path;
  }

  async file(name: string, text: string): Promise<string> {
    const path = join(this.path, `${++this.count}-${name}`);
    await writeFile(path, text);
    await chmod(path, 0o644);
    return path;
  }

  /** A directory with a copy of the program, for users who cannot reach the checkout. */
  async bin(program: string, name: string): Promise<string> {
    const directory = await this.directory("bin");
    await copyFile(program, join(directory, name));
    await chmod(join(directory, name), 0o755);
    return directory;
  }

  start(command: string[], options?: Options, stopWith: NodeJS.Signals = "SIGTERM"): Program {
    const program = new Program(command, options);
    this.programs.unshift([program, stopWith]);
    return program;
  }

  private async open(): Promise<void> {
    this.path = await mkdtemp(join(tmpdir(), "remuda-deploy-"));
    await chmod(this.path, 0o711);
  }

  /** Newest first, so that no node outlives its database. */
  private async clear(): Promise<void> {
    for (const [program, signal] of this.programs) await program.stop(10, signal);
    await rm(this.path, { recursive: true, force: true });
  }
}
