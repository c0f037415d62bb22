export interface SocketEvents {
  opened(): void;
  received(text: string): void;
  closed(): void;
}

export interface Socket {
  send(text: string): void;
  close(): void;
}

export interface Response {
  status: number;
  text: string;
}

/** All that the page asks of the network. Paths are relative to the page. */
export interface Network {
  post(path: string, body: string): Promise<Response>;
  upload(method: "POST" | "PUT", path: string, body: Blob): Promise<Response>;
  importModule(path: string): Promise<unknown>;
  connect(path: string, events: SocketEvents): Socket;
}

const CALL_TIMEOUT_MS = 60_000;

export const browserNetwork: Network = {
  async post(path, body) {
    const headers = { "content-type": "application/json" };
    const response = await fetch(path, { method: "POST", headers, body, signal: AbortSignal.timeout(CALL_TIMEOUT_MS) });
    return { status: response.status, text: await response.text() };
  },

  // No time limit: a large file on a slow line takes as long as it takes.
  async upload(method, path, body) {
    const response = await fetch(path, { method, body });
    return { status: response.status, text: await response.text() };
  },

  importModule: (path) => import(/* @vite-ignore */ new URL(path, location.href).href),

  connect(path, events) {
    const socket = new WebSocket(new URL(path, location.href).href.replace(/^http/, "ws"));
    socket.onopen = () => events.opened();
    socket.onmessage = (message: MessageEvent<string>) => events.received(message.data);
    socket.onclose = () => events.closed();
    return socket;
  },
};
