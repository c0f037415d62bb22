/** Runs in the page. Holds every other call, answer and frame back by up to `mostMs`, and keeps a socket's frames in order. */
export function lag(mostMs: number): void {
  const pause = (ms = Math.random() < 0.5 ? 0 : Math.random() * mostMs) => new Promise((resolve) => setTimeout(resolve, ms));
  const fetch = window.fetch.bind(window);
  window.fetch = async (...args) => {
    await pause();
    return fetch(...args).finally(pause);
  };
  window.WebSocket = class extends WebSocket {
    override set onmessage(listener: (event: MessageEvent) => void) {
      let last: Promise<unknown> = Promise.resolve();
      super.onmessage = (event) => {
        last = Promise.all([last, pause()]).then(() => listener(event));
      };
    }
  };
}
