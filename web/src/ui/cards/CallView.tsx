import type { ToolData } from "../../runtime/nodes/tool";
import { Code } from "../code/Code";
import { Diffs } from "./Diffs";
import { Command } from "./Terminal";

function pretty(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    return json;
  }
}

export function Arguments({ json }: { json: string }) {
  return <Code className="output" text={pretty(json)} language="json" />;
}

/** Exactly what a call would do. A generic card leaves arguments out, so they are shown as the model wrote them. */
export function CallView({ tool: { call, arguments: json } }: { tool: ToolData }) {
  // The title tells one replacement from all of them.
  if (call?.card === "diff") return <Diffs diffs={call.diffs} named action={call.title} />;
  if (call?.card !== "terminal") return <Arguments json={json} />;
  return (
    <div>
      {call.cwd && (
        <p className="file-name">
          <code>{call.cwd}</code>
        </p>
      )}
      <Command command={call.command} />
    </div>
  );
}
