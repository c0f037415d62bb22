import { expect, test, vi } from "vitest";
import type { JobRow } from "../generated/protocol";
import { FakeRemote, settled } from "../testing/fake-remote";
import { ManualScheduler } from "../testing/manual-scheduler";
import { registerBuiltInProviders } from "./model/providers";
import { Session } from "./model/session";
import { builtInRegistry } from "./nodes";
import { type Provider, Resources } from "./resources";

test("readers share one request, repaint once a frame, and the last one ends it", () => {
  const [clock, provider, listener] = [new ManualScheduler(), vi.fn<Provider<{ id: string }>>(), vi.fn()];
  const resources = new Resources(clock);
  resources.register("log", provider);
  expect(() => resources.register("log", provider)).toThrow(/already/);
  const at = () => resources.at({ id: "s" }, "remuda-resource://log/a/b");
  const [leaveFirst, leaveLast] = [at().subscribe(listener), at().subscribe(vi.fn())];
  const request = provider.mock.calls[0]?.[0];
  for (const value of [1, 2]) request?.set(value);
  clock.runFrame();
  leaveFirst();
  expect([provider.mock.calls.length, request?.path, listener.mock.calls.length, at().get(), request?.signal.aborted]).toEqual([1, "a/b", 1, { status: "ready", value: 2 }, false]);
  leaveLast();
  expect(request?.signal.aborted).toBe(true);
});

test("an address that nothing provides fails", () => {
  const resource = new Resources(new ManualScheduler()).at({ id: "s" }, "remuda-resource://nobody/1");
  resource.subscribe(vi.fn());
  expect(resource.get()).toEqual({ status: "failed", reason: "nothing provides remuda-resource://nobody/1" });
});

test("a call's output waits for its job, goes on at the next byte, and ends with the job", async () => {
  const [remote, resources] = [new FakeRemote(), new Resources<Session>(new ManualScheduler())];
  const session = new Session("s", remote, builtInRegistry());
  registerBuiltInProviders(resources);
  const output = resources.at(session, "remuda-resource://call-output/c1");
  output.subscribe(vi.fn());
  const job: JobRow = { id: "j1", kind: "bash", label: "ls", status: "running", startedAt: 0, callId: "c1", background: false };
  session.jobs.set({ seq: 1, jobs: [job] });
  await settled();
  const stream = remote.stream("job/follow");
  stream.item({ type: "output", chunks: [{ at: 0, text: "é", channel: "stdout" }], next: 2 });
  expect(stream.args()).toEqual({ sessionId: "s", jobId: "j1", from: 2 });
  stream.item({ type: "status", job: { ...job, status: "completed" } });
  expect([output.get(), remote.watchers.size]).toMatchObject([{ value: { text: "é", cut: false, job: { status: "completed" } } }, 0]);
});
