import { expect, test } from "vitest";
import { settled } from "../testing/fake-remote";
import { memoryShelf } from "../testing/memory-shelf";
import { Client } from "./client";
import { builtInRegistry } from "./nodes";
import type { Network, SocketEvents } from "./transport/network";

/** A client with one prompt that the server has put off. */
async function withUnsentPrompt() {
  const server = { user: "ann", role: "member", prompts: [] as string[], sockets: [] as SocketEvents[] };
  const answer = (result: object) => Promise.resolve({ status: 200, text: JSON.stringify({ result }) });
  const network: Network = {
    post(path) {
      if (path === "api/user/me") return answer({ ok: true, value: { user: { id: server.user }, tenant: "acme", role: server.role } });
      server.prompts.push(server.user);
      return answer({ ok: false, error: { code: "gateway/rate-limited", message: "", details: {} } });
    },
    connect(_, events) {
      server.sockets.push(events);
      return { send: () => undefined, close: () => undefined };
    },
    upload: () => Promise.reject(new Error("unused")),
    importModule: () => Promise.reject(new Error("unused")),
  };
  const client = new Client(network, builtInRegistry(), memoryShelf());
  await client.identify();
  const access = client.access.get();
  if (access.phase === "ready") access.account.outbox.send("session", "hello", "queue");
  await settled();
  return { client, server, network };
}

test("a new socket sends what waits, and brings the person's new role", async () => {
  const { client, server } = await withUnsentPrompt();
  server.role = "admin";
  server.sockets[0]?.opened();
  await settled();
  expect([server.prompts, client.access.get()]).toMatchObject([["ann", "ann"], { account: { me: { role: "admin" } } }]);
});

test("a new socket that is somebody else's sends nothing, and the page starts afresh", async () => {
  const { client, server } = await withUnsentPrompt();
  server.user = "ben";
  server.sockets[0]?.opened();
  await settled();
  expect([server.prompts, client.access.get()]).toEqual([["ann"], { phase: "replaced", keepSession: false }]);
});

test.each([
  [{ ok: true, value: { user: { id: "ann" }, tenant: "acme", role: "admin" } }, { account: { me: { role: "admin" } } }],
  [{ ok: false, error: { code: "gateway/unauthenticated", message: "", details: {} } }, { phase: "signed-out" }],
])("a late answer about the cookie does not undo a newer one", async (newer, access) => {
  const { client, network } = await withUnsentPrompt();
  const answers: ((result: object) => void)[] = [];
  network.post = () => new Promise((resolve) => answers.push((result) => resolve({ status: 200, text: JSON.stringify({ result }) })));
  const [first, second] = [client.identify(), client.identify()];
  answers[1]?.(newer);
  await second;
  answers[0]?.({ ok: true, value: { user: { id: "ann" }, tenant: "acme", role: "member" } });
  await first;
  expect(client.access.get()).toMatchObject(access);
});
