import { CircleAlert, MessageCircleQuestion, Shield, ShieldCheck, ShieldX, SquareSlash } from "lucide-react";
import type { ApprovalData, CommandData, QuestionData } from "../../runtime/nodes/interactions";
import { useText } from "../hooks";
import { nameOf } from "./authors";
import { Note } from "./notes";

export function ApprovalNote({ data: { asked, decided } }: { data: ApprovalData }) {
  const t = useText();
  const { subject } = asked;
  const what = <code>{subject?.kind === "host" ? subject.host : subject?.kind === "push" ? `git push ${subject.url} ${subject.refs.join(" ")}` : asked.toolName}</code>;
  const name = nameOf(decided?.by, t);
  if (decided?.outcome === "allowed-once") return <Note icon={ShieldCheck}>{t("approvalAllowed", { name })} {what}</Note>;
  if (decided?.outcome === "rejected") return <Note icon={ShieldX}>{t("approvalRejected", { name })} {what}</Note>;
  return <Note icon={Shield}>{t(decided ? "approvalCancelled" : "approvalAsked")} {what}</Note>;
}

export function QuestionNote({ data: { questions, answeredBy } }: { data: QuestionData }) {
  const t = useText();
  return (
    <Note icon={MessageCircleQuestion}>
      {answeredBy ? t("questionAnswered", { name: nameOf(answeredBy, t) }) : t("questionAsked")} {questions.map(({ question }) => question).join(" ")}
    </Note>
  );
}

export function CommandNote({ data: { line, by, done } }: { data: CommandData }) {
  const t = useText();
  return (
    <Note icon={done?.kind === "error" ? CircleAlert : SquareSlash}>
      {by && nameOf(by, t)} <code>{line}</code> {done?.text}
    </Note>
  );
}
