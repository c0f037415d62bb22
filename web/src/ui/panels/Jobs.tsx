import { Square } from "lucide-react";
import type { JobRow } from "../../generated/protocol";
import { LiveOutput } from "../cards/Terminal";
import { Disclosure } from "../controls";
import { attempt } from "../failures";
import { formatDuration } from "../format";
import { useMay, useSession, useStore, useText } from "../hooks";
import { useNow } from "../time";

const STATUS = { running: "toolRunning", stopping: "jobStopping", completed: "jobCompleted", killed: "jobKilled", failed: "toolFailed" } as const;

export function Jobs() {
  const t = useText();
  const { jobs } = useStore(useSession().jobs);
  if (jobs.length === 0) return <p className="empty">{t("noJobs")}</p>;
  return jobs.toSorted((a, b) => b.startedAt - a.startedAt).map((job) => <Job key={job.id} job={job} />);
}

function Job({ job: { id, label, status, detail, startedAt, finishedAt } }: { job: JobRow }) {
  const t = useText();
  const { workspace } = useSession();
  const mayStop = useMay("prompter");
  const now = useNow(finishedAt === undefined);
  const summary = (
    <>
      <code className="clip aside name" title={label}>
        {label}
      </code>
      <span className={`tag ${status}`}>{t(STATUS[status])}</span>
    </>
  );
  return (
    <Disclosure className="card" summary={summary} startOpen={status === "running"}>
      <LiveOutput address={`remuda-resource://job-output/${id}`} />
      <div className="remark toolbar">
        <span className="spacer">{[formatDuration((finishedAt ?? now) - startedAt), detail].filter(Boolean).join(" · ")}</span>
        {status === "running" && mayStop && (
          <button className="button" onClick={() => void attempt(workspace.killJob(id))}>
            <Square className="filled" aria-hidden />
            {t("stopJob")}
          </button>
        )}
      </div>
    </Disclosure>
  );
}
