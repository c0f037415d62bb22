import { memo } from "react";
import { type Run, useRuns } from "./highlighter";
import { piecesOf } from "./pieces";

export function Runs({ runs }: { runs: readonly Run[] }) {
  return runs.map(([text, className], index) =>
    className ? (
      <span key={index} className={className}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}

const Piece = memo(function Piece({ text, language }: { text: string; language: string | undefined }) {
  return (
    <span className="piece">
      <Runs runs={useRuns(text, language)} />
    </span>
  );
});

export function Code({ text, language, className }: { text: string; language?: string; className?: string }) {
  return (
    <pre className={className} tabIndex={0}>
      <code>
        {piecesOf(text, "code").map((piece, index) => (
          <Piece key={index} text={piece} language={language} />
        ))}
      </code>
    </pre>
  );
}
