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
  upload(method: "POST" | "PUT", path: string, body: Blob, progress?: (fraction: number) => void): Promise<Response>;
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

  // No time limit: a large file on a slow line takes as long as it takes. `fetch` could not report progress.
  upload: (method, path, body, progress) =>
    new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.upload.onprogress = ({ loaded, total }) => progress?.(total > 0 ? loaded / total : 0);
      request.onload = () => resolve({ status: request.status, text: request.responseText });
      request.onerror = request.onabort = () => reject(new Error("the upload broke off"));
      request.open(method, path);
      request.send(body);
    }),

  importModule: (path) => import(/* @vite-ignore */ new URL(path, location.href).href),

  connect(path, events) {
    const socket = new WebSocket(new URL(path, location.href).href.replace(/^http/, "ws"));
    socket.onopen = () => events.opened();
    socket.onmessage = (message: MessageEvent<string>) => events.received(message.data);
    socket.onclose = () => events.closed();
    return socket;
  },
};
