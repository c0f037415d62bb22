import { Download } from "lucide-react";
import { useCallback, useMemo, useState } from "react";
import type { AuditAction, GetAudit } from "../../generated/protocol";
import { csvUrl } from "../../runtime/model/routes";
import { Choice, Field } from "../controls/Form";
import { Loaded, useLoad } from "../controls/load";
import { useAccount, useText } from "../hooks";
import { deviceName } from "../settings/device";
import { Section } from "../settings/Section";
import { AUDIT_ACTIONS } from "../strings/audit";
import { useFormats } from "../time";

const momentOf = (day: string, time: string) => Date.parse(`${day}T${time}`) || undefined;

export function AuditLog() {
  const t = useText();
  const { team } = useAccount();
  const { full } = useFormats();
  const [typed, setTyped] = useState({ action: "", text: "", from: "", to: "" });
  /** One for each page that has been turned. */
  const [cursors, setCursors] = useState<number[]>([]);
  const filter = useMemo(
    () => ({ action: (typed.action || undefined) as AuditAction | undefined, text: typed.text.trim() || undefined, from: momentOf(typed.from, "00:00"), to: momentOf(typed.to, "23:59:59.999") }) satisfies GetAudit,
    [typed],
  );
  const cursor = cursors.at(-1);
  const load = useLoad(useCallback(() => team.call("tenant/audit", { ...filter, cursor }), [team, filter, cursor]), { delayMs: filter.text === undefined ? 0 : 150 });
  const bound = (name: keyof typeof typed) => ({
    value: typed[name],
    onChange: ({ target }: { target: { value: string } }) => {
      setTyped({ ...typed, [name]: target.value });
      setCursors([]);
    },
  });
  // A newer server may know more actions.
  const nameOf = (action: AuditAction) => (`audit:${action}` in AUDIT_ACTIONS ? t(`audit:${action}`) : action);
  const actions = Object.keys(AUDIT_ACTIONS).map((key) => key.slice("audit:".length) as AuditAction);
  const turn = (to: number[], button: Element) => {
    // The button may be about to be disabled, and the next page is read from its top.
    button.closest("section")?.querySelector("table")?.focus();
    setCursors(to);
  };

  return (
    <Section title={t("auditLog")} why={t("auditWhy")}>
      <div className="fields even">
        <Field label={t("personOrSubject")} type="search" {...bound("text")} />
        <Choice label={t("action")} options={[["", t("anyAction")], ...actions.map((action) => [action, nameOf(action)] as const)]} {...bound("action")} />
        <Field label={t("fromDay")} type="date" {...bound("from")} />
        <Field label={t("toDay")} type="date" {...bound("to")} />
      </div>
      <Loaded load={load}>
        {({ items, nextCursor }) => (
          <>
            {items.length === 0 ? (
              <p className="card nothing">{t("noHits")}</p>
            ) : (
              <table className="card report audit" tabIndex={-1} aria-busy={load.stale}>
                <thead>
                  <tr>
                    {(["time", "actor", "action", "subject"] as const).map((key) => (
                      <th key={key}>{t(key)}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {items.map(({ at, actor, action, subject, detail }, index) => (
                    <tr key={index}>
                      <td className="quiet">{full.format(at)}</td>
                      <td>{actor}</td>
                      <td className="strong">{nameOf(action)}</td>
                      <td className="wide">
                        {subject} <small title={detail}>{action === "sign-in" ? deviceName(detail) : detail}</small>
                      </td>
                    </tr>
                  ))}
                </tbody>
              </table>
            )}
            <div className="buttons">
              <a className="button" href={csvUrl("audit", filter)} download>
                <Download aria-hidden />
                {t("downloadCsv")}
              </a>
              <span className="spacer" />
              <button className="button" disabled={cursor === undefined} onClick={({ currentTarget }) => turn(cursors.slice(0, -1), currentTarget)}>
                {t("newer")}
              </button>
              <button className="button" disabled={nextCursor === undefined || load.stale} onClick={({ currentTarget }) => nextCursor !== undefined && turn([...cursors, nextCursor], currentTarget)}>
                {t("older")}
              </button>
            </div>
          </>
        )}
      </Loaded>
    </Section>
  );
}
