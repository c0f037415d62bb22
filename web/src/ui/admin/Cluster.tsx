import { Server } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import type { NodeInfo, Placements } from "../../generated/protocol";
import { Confirm } from "../controls/Confirm";
import { Choice } from "../controls/Form";
import { Loaded, useLoad } from "../controls/load";
import { attempt } from "../failures";
import { formatDuration } from "../format";
import { useAccount, useText } from "../hooks";
import { Section } from "../settings/Section";
import { useFormats } from "../time";

const REFRESH_MS = 3_000;
const SILENT_MS = 5_000;

export function Cluster() {
  const t = useText();
  const { team } = useAccount();
  const [picked, setPicked] = useState("");
  const [version, setVersion] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setVersion((count) => count + 1), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  const nodes = useLoad(useCallback(async () => (await team.call("operator/nodes", {})).items, [team]), { version });
  const node = nodes.value?.find(({ id }) => id === picked)?.id;
  const sessions = useLoad(useCallback(() => team.call("operator/sessions", { node }), [team, node]), { version });
  return (
    <>
      <Section title={t("nodes")} why={t("nodesWhy")}>
        <Loaded load={nodes}>
          {(items) =>
            items.length === 0 ? (
              <p className="card nothing">{t("noNodes")}</p>
            ) : (
              <ul className="card rows">
                {items.map((item) => (
                  <Node key={item.id} node={item} last={items.every((other) => other === item || other.draining)} drained={nodes.again} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Section>
      <Section title={t("sessions")} why={t("placementsWhy")}>
        <div className="fields">
          <Choice label={t("node")} options={[["", t("allNodes")], ...(nodes.value ?? []).map(({ id, address }) => [id, address] as const)]} value={node ?? ""} onChange={({ target }) => setPicked(target.value)} />
        </div>
        <Loaded load={sessions}>{(placements) => <Sessions {...placements} />}</Loaded>
      </Section>
    </>
  );
}

function Node({ node: { id, address, version, joinedAt, silenceMs, draining, sessions, runningTurns }, last, drained }: { node: NodeInfo; last: boolean; drained: () => void }) {
  const t = useText();
  const { team } = useAccount();
  const { full } = useFormats();
  const [asking, setAsking] = useState(false);
  const answered = (confirmed: boolean) => {
    setAsking(false);
    if (confirmed) void attempt(team.call("operator/drain", { node: id })).then(drained);
  };
  return (
    <li>
      <Server aria-hidden />
      <span className="entry">
        <span>
          <strong className="clip">{address}</strong>
          {silenceMs > SILENT_MS && <span className="tag failed">{t("silentFor", { time: formatDuration(silenceMs) })}</span>}
        </span>
        <small>{t("nodeFacts", { sessions, runningTurns, version, since: full.format(joinedAt) })}</small>
      </span>
      {draining ? (
        <span className="tag running">{t("draining")}</span>
      ) : (
        <button className="button" aria-label={t("drainNamed", { address })} onClick={() => setAsking(true)}>
          {t("drain")}
        </button>
      )}
      {asking && <Confirm title={t("drainNamed", { address })} text={t(last ? "drainLast" : "drainWhat")} action={t("drain")} done={answered} />}
    </li>
  );
}

function Sessions({ items, truncated }: Placements) {
  const t = useText();
  const { full } = useFormats();
  if (items.length === 0) return <p className="card nothing">{t("noPlacements")}</p>;
  return (
    <>
      <table className="card report">
        <thead>
          <tr>
            {(["session", "node", "state", "changed"] as const).map((key) => (
              <th key={key}>{t(key)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map(({ sessionId, tenant, person, node, running, waiting, events, changedAt }) => (
            <tr key={sessionId}>
              <td className="wide">
                {person} · {tenant} <small>{sessionId}</small>
              </td>
              <td className="quiet">{node ?? t("noNode")}</td>
              <td>
                <span className={running && !waiting ? "tag running" : "tag"}>{t(waiting ? "waiting" : running ? "running" : "idle")}</span>
              </td>
              <td className="quiet">
                {full.format(changedAt)} <small>{t("eventCount", { count: events })}</small>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {truncated && <p className="remark">{t("notAll")}</p>}
    </>
  );
}
