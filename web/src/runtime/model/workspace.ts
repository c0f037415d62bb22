import type { Directory, FileText, JobRow, Paths, TurnDiff } from "../../generated/protocol";
import type { CallError } from "../call-error";
import type { Remote } from "../transport/remote";
import { routeUrl } from "./routes";

/** How much of a command's output the page holds. */
const OUTPUT_CHARS = 100_000;

export interface JobOutput {
  text: string;
  /** The beginning is missing. */
  cut: boolean;
  job: JobRow | undefined;
}

/** A session's files, and the commands that run among them. */
export class Workspace {
  constructor(
    private readonly sessionId: string,
    private readonly remote: Remote,
  ) {}

  list(path: string): Promise<Directory> {
    return this.remote.call("workspace/list", { sessionId: this.sessionId, path: path || undefined });
  }

  find(query: string): Promise<Paths> {
    return this.remote.call("workspace/find", { sessionId: this.sessionId, query });
  }

  read(path: string): Promise<FileText> {
    return this.remote.call("workspace/read", { sessionId: this.sessionId, path });
  }

  diff(turn: number): Promise<TurnDiff> {
    return this.remote.call("workspace/diff", { sessionId: this.sessionId, turn });
  }

  async put(path: string, file: Blob): Promise<void> {
    await this.remote.upload("PUT", this.fileUrl(path), file);
  }

  fileUrl(path: string): string {
    return routeUrl("workspace.file", this.sessionId, { path });
  }

  downloadUrl(what: "patch" | "archive"): string {
    return routeUrl(`workspace.${what}`, this.sessionId);
  }

  blobUrl(id: string): string {
    return routeUrl("session.blob", this.sessionId, { id });
  }

  async killJob(jobId: string): Promise<void> {
    await this.remote.call("job/kill", { sessionId: this.sessionId, jobId });
  }

  /** Reports a job's output until it ends or the returned function is called. A reconnect goes on at the next byte. */
  followJob(jobId: string, changed: (output: JobOutput) => void, failed: (error: CallError) => void): () => void {
    let output: JobOutput = { text: "", cut: false, job: undefined };
    let next: number | undefined;
    const stop = this.remote.watch("job/follow", {
      args: () => ({ sessionId: this.sessionId, jobId, from: next }),
      item(item) {
        if (item.type === "output") {
          const text = output.text + item.chunks.map((chunk) => chunk.text).join("");
          const skipped = (item.chunks[0]?.at ?? 0) > (next ?? 0);
          output = { ...output, text: text.slice(-OUTPUT_CHARS), cut: output.cut || skipped || text.length > OUTPUT_CHARS };
          next = item.next;
        } else {
          output = { ...output, job: item.job };
        }
        // The stream ends here, and the connection would open it again.
        if (item.type === "status") stop();
        changed(output);
        return undefined;
      },
      failed(error) {
        if (!error.passing) failed(error);
      },
    });
    return stop;
  }
}
