import { Cpu, type LucideIcon, Shield } from "lucide-react";
import { useCallback, useEffect } from "react";
import type { ModelRef, Permission } from "../../generated/protocol";
import { loosens } from "../../runtime/model/roles";
import { modelKey, modelNames } from "../../runtime/model/settings";
import { useLoad } from "../controls/load";
import { attempt } from "../failures";
import { useAccount, useMay, useProjection, useSession, useText } from "../hooks";
import { openPanel } from "../panels/state";
import type { Translate } from "../strings";

const PERMISSIONS = { "read-only": "readOnly", ask: "askFirst", "workspace-write": "workspaceWrite" } as const;

/** An imported log may name a mode that this build lacks. */
export function permissionName(permission: string, t: Translate): string {
  return permission in PERMISSIONS ? t(PERMISSIONS[permission as Permission]) : permission;
}

interface PickerProps {
  icon: LucideIcon;
  label: string;
  value: string;
  options: Map<string, string>;
  barred?: (value: string) => boolean;
  pick: (value: string) => void;
}

/** The browser's own list, laid unseen over a label that is only as wide as the choice. */
function Picker({ icon: Icon, label, value, options, barred, pick }: PickerProps) {
  return (
    <span className="picker" title={label}>
      <Icon aria-hidden />
      <span className="clip" aria-hidden>
        {options.get(value)}
      </span>
      <select aria-label={label} value={value} onChange={(event) => pick(event.target.value)}>
        {[...options].map(([key, name]) => (
          <option key={key} value={key} disabled={barred?.(key)}>
            {name}
          </option>
        ))}
      </select>
    </span>
  );
}

export function PermissionPicker({ value, pick }: { value: Permission; pick: (permission: Permission) => void }) {
  const t = useText();
  const options = new Map([...Object.keys(PERMISSIONS), value].map((key) => [key, permissionName(key, t)]));
  const mayLoosen = useMay("approver");
  const barred = (key: string) => !mayLoosen && loosens(value, key as Permission);
  return <Picker icon={Shield} label={t("permission")} value={value} options={options} barred={barred} pick={(key) => pick(key as Permission)} />;
}

interface ModelPickerProps {
  value: ModelRef | null | undefined;
  /** With no choice, or one that is gone, a session stays with this for as long as the catalog has it. */
  lastUsed?: ModelRef | null;
  pick: (model: ModelRef) => void;
  /** The catalog no longer has the choice. */
  gone?: () => void;
}

function useCatalog(wanted: string | undefined) {
  const { settings } = useAccount();
  return useLoad(useCallback(() => settings.models(wanted), [settings, wanted]));
}

export function ModelPicker({ value, lastUsed, pick, gone }: ModelPickerProps) {
  const t = useText();
  const wanted = [value, lastUsed].flatMap((model) => (model ? [modelKey(model)] : []));
  const { value: catalog, stale } = useCatalog(wanted[0]);
  const options = catalog && modelNames(catalog);
  const missing = value && !stale && options?.has(modelKey(value)) === false;
  useEffect(() => (missing ? gone?.() : undefined), [missing, gone]);
  if (!options) return null;
  const chosen = wanted.find((key) => options.has(key)) ?? modelKey(catalog.default);
  return <Picker icon={Cpu} label={t("model")} value={chosen} options={options} pick={(key) => pick(JSON.parse(key) as ModelRef)} />;
}

export function SessionPickers() {
  const t = useText();
  const { agent } = useSession();
  const permission = useProjection("permissions")?.currentValue;
  const selection = useProjection("modelSelection");
  const percent = useProjection("contextPressure", (pressure) => pressure?.contextWindow && Math.min(100, Math.round((100 * pressure.projectedTokens) / pressure.contextWindow)));
  return (
    <>
      {permission && <PermissionPicker value={permission} pick={(next) => void attempt(agent.setPermission(next))} />}
      {selection && <ModelPicker value={selection.next} lastUsed={selection.lastUsed} pick={(next) => void attempt(agent.selectModel(next))} />}
      {percent ? (
        <button className="picker gauge" aria-label={t("contextPercent", { percent })} title={t("contextPercent", { percent })} onClick={() => openPanel("trajectory")}>
          <svg viewBox="0 0 16 16" aria-hidden>
            <circle cx="8" cy="8" r="6" />
            <circle cx="8" cy="8" r="6" pathLength="100" strokeDasharray={`${percent} 100`} />
          </svg>
          {percent}%
        </button>
      ) : null}
    </>
  );
}
