import type { Definition } from "../conversation/definition";
import { Registry } from "../conversation/registry";
import { assistant } from "./assistant";
import { fallback } from "./fallback";
import { approval, command, question } from "./interactions";
import { injected, user } from "./messages";
import { changes, compaction, remark, retry, takeover, turnEnd, turnError } from "./notes";
import { modelSpan, toolSpan, turnSpan } from "./spans";
import { tool } from "./tool";

export const BUILT_IN: readonly Definition[] = [
  ...[user, injected, assistant, tool, approval, question, command],
  ...[retry, turnError, turnEnd, takeover, changes, compaction, remark],
  ...[turnSpan, modelSpan, toolSpan],
];

export function builtInRegistry(): Registry {
  return new Registry(BUILT_IN, fallback);
}
