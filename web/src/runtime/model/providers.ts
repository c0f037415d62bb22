import type { Provider, Resources } from "../resources";
import type { Session } from "./session";

const jobOutput: Provider<Session> = ({ path, session, signal, set, fail }) => {
  signal.addEventListener("abort", session.workspace.followJob(path, set, ({ message }) => fail(message)));
};

/** The output of the job that a tool call runs, from when there is one. */
const callOutput: Provider<Session> = (request) => {
  const { path, session, signal } = request;
  const look = () => {
    const job = session.jobs.get().jobs.findLast(({ callId, status }) => callId === path && (status === "running" || status === "stopping"));
    if (!job) return;
    stop();
    void jobOutput({ ...request, path: job.id });
  };
  const stop = session.jobs.subscribe(look);
  signal.addEventListener("abort", stop);
  look();
};

export function registerBuiltInProviders(resources: Resources<Session>): void {
  resources.register("job-output", jobOutput);
  resources.register("call-output", callOutput);
}
