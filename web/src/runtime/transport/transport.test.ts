import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { ClientFrame, ErrorCode, ServerFrame } from "../../generated/protocol";
import { Connection } from "./connection";
import { PATIENCE_MS } from "./liveness";
import type { Network, SocketEvents } from "./network";
import { Rpc } from "./rpc";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const error = (code: ErrorCode) => ({ code, message: code, details: {} });
const answer = (result: object) => ({ status: 200, text: JSON.stringify({ type: "server-response", result }) });

function connected() {
  const sockets: SocketEvents[] = [];
  const sent: ClientFrame[] = [];
  const connect: Network["connect"] = (_, events) => {
    sockets.push(events);
    return { send: (text) => sent.push(JSON.parse(text) as ClientFrame), close: vi.fn() };
  };
  const refused = vi.fn();
  const connection = new Connection({ connect }, refused);
  const watcher = { args: () => ({}), item: vi.fn<() => "gap" | undefined>(), failed: vi.fn() };
  connection.watch("session/index", watcher);
  connection.connect();
  sockets[0]?.opened();
  const receive = (frame: ServerFrame, socket = 0) => sockets[socket]?.received(JSON.stringify(frame));
  return { connection, sockets, watcher, refused, receive, frames: () => sent.map(({ type, streamId }) => `${type} ${streamId}`) };
}

test("a lost socket comes back with its streams, and the old one is no longer heard", () => {
  const { connection, sockets, watcher, receive, frames } = connected();
  sockets[0]?.closed();
  expect(connection.status.get()).toBe("offline");
  vi.advanceTimersToNextTimer();
  sockets[1]?.opened();
  sockets[0]?.closed();
  receive({ type: "item", streamId: "2", value: "stale" }, 0);
  receive({ type: "item", streamId: "2", value: "fresh" }, 1);
  expect([connection.status.get(), frames(), watcher.item.mock.calls]).toEqual(["online", ["open 1", "open 2"], [["fresh"]]]);
});

test("waits grow while connecting fails, and each failure is reported", () => {
  const { sockets, refused } = connected();
  const waits = Array.from({ length: 8 }, () => {
    const start = Date.now();
    sockets.at(-1)?.closed();
    vi.advanceTimersToNextTimer();
    return Date.now() - start;
  });
  expect(waits[0]).toBeLessThanOrEqual(300);
  expect(waits[7]).toSatisfy((wait: number) => wait >= 5000 && wait <= 10_000);
  expect(refused).toHaveBeenCalledTimes(7);
});

test("a gap or an overflow opens the stream again, and not-found ends it", () => {
  const { watcher, receive, frames } = connected();
  watcher.item.mockReturnValueOnce("gap");
  const endings: ServerFrame[] = [
    { type: "item", streamId: "1", value: 0 },
    { type: "error", streamId: "2", error: error("stream/overflow") },
    { type: "error", streamId: "3", error: error("session/not-found") },
  ];
  for (const frame of endings) {
    receive(frame);
    vi.advanceTimersByTime(1000);
  }
  expect(frames()).toEqual(["open 1", "cancel 1", "open 2", "open 3"]);
});

test("a quiet socket is probed, and kept only if it answers", () => {
  const { connection, receive, frames } = connected();
  vi.advanceTimersByTime(PATIENCE_MS);
  receive({ type: "item", streamId: "probe2", value: { type: "ready" } });
  vi.advanceTimersByTime(2 * PATIENCE_MS);
  expect([connection.status.get(), frames()]).toEqual(["online", ["open 1", "open probe2", "cancel probe2", "open probe3"]]);
  vi.advanceTimersByTime(PATIENCE_MS);
  expect(connection.status.get()).toBe("offline");
});

test("a command's arguments are flat, and an upload's refusal keeps its code", async () => {
  const post = vi.fn<Network["post"]>().mockResolvedValue(answer({ ok: true, value: [] }));
  const rpc = new Rpc({ post, upload: vi.fn().mockResolvedValue({ status: 413, text: JSON.stringify({ error: error("gateway/too-large") }) }) }, vi.fn());
  await rpc.call("commands/list", { agentId: "s" });
  expect(JSON.parse(post.mock.calls[0]?.[1] ?? "")).toMatchObject({ payload: { args: { agentId: "s" } } });
  await expect(rpc.upload("PUT", "api/workspace.file", new Blob())).rejects.toMatchObject({ code: "gateway/too-large" });
});

test("a call is sent again unchanged while the answer is lost or unavailable", async () => {
  const post = vi.fn<Network["post"]>().mockResolvedValue(answer({ ok: true, value: { items: [] } }));
  post.mockRejectedValueOnce(new Error("reset")).mockResolvedValueOnce(answer({ ok: false, error: error("gateway/unavailable") }));
  const rpc = new Rpc({ post, upload: vi.fn() }, vi.fn());
  const listed = rpc.call("session/list", { cursor: "\ud83d" });
  await vi.runAllTimersAsync();
  expect(await listed).toEqual({ items: [] });
  await rpc.call("session/list", { cursor: "\ud83d" });
  const bodies = post.mock.calls.map(([, body]) => body);
  expect(bodies.map((body) => body === bodies[0])).toEqual([true, true, true, false]);
  expect(JSON.parse(bodies[0] ?? "")).toMatchObject({ payload: { args: { _request: { cursor: "\ufffd" } } } });
});

test("a 401 signs out and is not tried again", async () => {
  const [post, signedOut] = [vi.fn().mockResolvedValue({ status: 401, text: "no" }), vi.fn()];
  await expect(new Rpc({ post, upload: vi.fn() }, signedOut).call("user/me", {})).rejects.toMatchObject({ code: "gateway/unauthenticated" });
  expect([post.mock.calls.length, signedOut.mock.calls.length]).toEqual([1, 1]);
});
