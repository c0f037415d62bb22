import type { CommandInfo, ModelRef, Permission, Reply } from "../../generated/protocol";
import { CallError } from "../call-error";
import type { Remote } from "../transport/remote";

/** What a person can tell a session's agent, besides prompts. */
export class Agent {
  private known: CommandInfo[] | undefined;

  constructor(
    private readonly sessionId: string,
    private readonly remote: Remote,
  ) {}

  async approve(approvalId: string, outcome: "allowed-once" | "rejected"): Promise<void> {
    await this.remote.call("session/approve", { sessionId: this.sessionId, approvalId, outcome });
  }

  async answer(questionId: string, answers: Reply[]): Promise<void> {
    await this.remote.call("session/answer", { sessionId: this.sessionId, questionId, answers });
  }

  async setPermission(permission: Permission): Promise<void> {
    await this.remote.call("session/setPermission", { sessionId: this.sessionId, permission });
  }

  async selectModel(model: ModelRef): Promise<void> {
    await this.remote.call("session/selectModel", { sessionId: this.sessionId, ...model });
  }

  async commands(): Promise<CommandInfo[]> {
    return (this.known ??= await this.remote.call("commands/list", { agentId: this.sessionId }));
  }

  /** Runs the line if it names a command, and says whether it did. `/etc/hosts is wrong` is a prompt. */
  async runCommand(line: string): Promise<boolean> {
    const name = /^\/(\S+)/.exec(line)?.[1];
    if (!(await this.commands()).some((command) => command.name === name)) return false;
    const { result } = await this.remote.call("commands/execute", { agentId: this.sessionId, line });
    if (result.kind === "error") throw new CallError("gateway/input-invalid", result.text ?? line);
    return true;
  }
}
