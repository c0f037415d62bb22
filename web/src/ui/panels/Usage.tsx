import { formatCount, formatDuration } from "../format";
import { useProjection, useText } from "../hooks";

/** The whole session's figures, as the host summed them. */
export function Usage() {
  const t = useText();
  const [pressure, tokens, stats] = [useProjection("contextPressure"), useProjection("tokenUsage"), useProjection("sessionStats")];
  const figures = [
    [t("tokensIn"), tokens && formatCount(tokens.uncachedInputTokens + tokens.cacheReadTokens + tokens.cacheWriteTokens)],
    [t("tokensCached"), tokens && formatCount(tokens.cacheReadTokens)],
    [t("tokensOut"), tokens && formatCount(tokens.outputTokens)],
    [t("modelTime"), stats && formatDuration(stats.llmMs)],
    [t("firstToken"), stats?.ttftSteps ? formatDuration(stats.ttftMs / stats.ttftSteps) : undefined],
    [t("toolTime"), stats && formatDuration(stats.toolMs)],
  ];
  return (
    <div className="card usage">
      {pressure?.contextWindow !== undefined && (
        <label>
          <strong>{t("contextUse")}</strong>
          <small>{t("contextOf", { used: formatCount(pressure.projectedTokens), window: formatCount(pressure.contextWindow) })}</small>
          <progress value={pressure.projectedTokens} max={pressure.contextWindow} />
        </label>
      )}
      <dl>
        {figures.map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure ?? "–"}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
