import { Circle, CircleCheck, CircleDot } from "lucide-react";
import { Disclosure } from "../controls";
import { useProjection, useText } from "../hooks";

const MARKS = {
  pending: { Icon: Circle, label: "todoPending" },
  in_progress: { Icon: CircleDot, label: "todoActive" },
  completed: { Icon: CircleCheck, label: "todoDone" },
} as const;

export function Todos() {
  const t = useText();
  const todos = useProjection("todos");
  if (!todos?.length) return null;
  const next = todos.find(({ status }) => status === "in_progress") ?? todos.find(({ status }) => status === "pending");
  const summary = (
    <>
      <strong>{t("todos")}</strong>
      <span className="clip aside preview">{next?.content}</span>
      <span className="tag">{t("todosDone", { done: todos.filter(({ status }) => status === "completed").length, total: todos.length })}</span>
    </>
  );
  return (
    <section className="tray todos" aria-label={t("todos")}>
      <Disclosure summary={summary}>
        <ul tabIndex={0}>
          {todos.map(({ content, status }, index) => {
            const { Icon, label } = MARKS[status];
            return (
              <li key={index} data-status={status}>
                <Icon role="img" aria-label={t(label)} />
                {content}
              </li>
            );
          })}
        </ul>
      </Disclosure>
    </section>
  );
}
