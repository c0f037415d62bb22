import type { Calls, Streams } from "../generated/protocol";
import type { Watcher } from "../runtime/transport/connection";
import type { Remote } from "../runtime/transport/remote";

interface PendingCall {
  method: string;
  args: unknown;
  resolve: (value: unknown) => void;
  reject: (error: Error) => void;
}

/** Lets every promise that can settle do so. */
export const settled = () => new Promise((resolve) => setImmediate(resolve));

/** A server whose every answer the test gives. */
export class FakeRemote implements Remote {
  readonly calls: PendingCall[] = [];
  readonly watchers = new Map<keyof Streams, unknown>();

  call = ((method: keyof Calls, args: unknown) =>
    new Promise<unknown>((resolve, reject) => this.calls.push({ method, args, resolve, reject }))) as Remote["call"];

  upload: Remote["upload"] = (method, path) => new Promise((resolve, reject) => this.calls.push({ method, args: path, resolve, reject }));

  watch: Remote["watch"] = (endpoint, watcher) => {
    this.watchers.set(endpoint, watcher);
    return () => void this.watchers.delete(endpoint);
  };

  stream<Endpoint extends keyof Streams>(endpoint: Endpoint): Watcher<Endpoint> {
    return this.watchers.get(endpoint) as Watcher<Endpoint>;
  }

  /** Answers the oldest open call, and returns what it asked. */
  async answer(result: unknown): Promise<[string, unknown]> {
    const call = this.calls.shift();
    if (!call) throw new Error("no call is open");
    if (result instanceof Error) call.reject(result);
    else call.resolve(result);
    await settled();
    return [call.method, call.args];
  }
}
