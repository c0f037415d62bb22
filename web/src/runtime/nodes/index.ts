import type { Definition } from "../conversation/definition";
import { Registry } from "../conversation/registry";
import { assistant } from "./assistant";
import { fallback } from "./fallback";
import { injected, user } from "./messages";
import { retry, takeover, turnError } from "./notes";
import { tool } from "./tool";

export const BUILT_IN: readonly Definition[] = [user, injected, assistant, tool, retry, turnError, takeover];

export function builtInRegistry(): Registry {
  return new Registry(BUILT_IN, fallback);
}
