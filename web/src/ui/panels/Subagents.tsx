import { Bot } from "lucide-react";
import { useAccount, useProjection, useStore, useText } from "../hooks";
import { arrowKeys } from "../keys";
import { hrefOf } from "../route";
import { RowMark } from "../sidebar/SessionLinks";
import { panel } from "./state";

export function Subagents() {
  const t = useText();
  const { list } = useAccount().sessions;
  useStore(list.state);
  const catalog = useProjection("subagentCatalog") ?? [];
  if (catalog.length === 0) return <p className="empty">{t("noSubagents")}</p>;
  return (
    <ul className="entries" onKeyDown={arrowKeys("a")}>
      {catalog.toReversed().map(({ id, label }) => {
        const row = list.row(id);
        return (
          <li key={id}>
            <a href={hrefOf(id)} onClick={() => panel.patch({ open: false })}>
              <Bot aria-hidden />
              <span className="clip">{label || t("untitled")}</span>
              {row && <RowMark row={row} />}
            </a>
          </li>
        );
      })}
    </ul>
  );
}
