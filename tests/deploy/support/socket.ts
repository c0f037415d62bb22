import { randomBytes } from "node:crypto";
import type { Duplex } from "node:stream";
import type { Site } from "./site";

const [TEXT, CLOSE, PING, PONG] = [1, 8, 9, 10];

/** A WebSocket client for text. Node 20 has none that takes headers and a private CA. */
export class Socket {
  private unread: Buffer = Buffer.alloc(0);
  private fragments: Buffer[] = [];

  private constructor(
    private readonly stream: Duplex,
    private readonly receive: (text: string) => void,
  ) {}

  static open(site: Site, headers: Record<string, string>, receive: (text: string) => void): Promise<Socket> {
    const upgrade = { connection: "Upgrade", upgrade: "websocket", "sec-websocket-version": "13", "sec-websocket-key": randomBytes(16).toString("base64") };
    return new Promise((resolve, reject) => {
      site
        .begin("GET", "api/remote.mux", { ...headers, ...upgrade })
        .on("error", reject)
        .on("response", ({ statusCode }) => reject(new Error(`the upgrade got ${String(statusCode)}`)))
        .on("upgrade", (_, stream, head) => {
          const socket = new Socket(stream, receive);
          socket.read(head);
          stream.on("data", (data: Buffer) => socket.read(data)).on("error", () => stream.destroy());
          resolve(socket);
        })
        .end();
    });
  }

  get closed(): boolean {
    return this.stream.destroyed;
  }

  send(text: string): void {
    this.write(TEXT, Buffer.from(text));
  }

  close(): void {
    this.stream.destroy();
  }

  /** A mask of zeros leaves the payload as it is. */
  private write(opcode: number, payload: Buffer): void {
    const length = payload.length < 126 ? [0x80 | payload.length] : [0x80 | 126, payload.length >> 8, payload.length & 0xff];
    this.stream.write(Buffer.concat([Buffer.from([0x80 | opcode, ...length, 0, 0, 0, 0]), payload]));
  }

  private read(data: Buffer): void {
    this.unread = Buffer.concat([this.unread, data]);
    while (this.unread.length >= 2) {
      const [first, short] = [this.unread.readUInt8(0), this.unread.readUInt8(1)];
      const start = short === 127 ? 10 : short === 126 ? 4 : 2;
      if (this.unread.length < start) return;
      const end = start + (start === 2 ? short : start === 4 ? this.unread.readUInt16BE(2) : Number(this.unread.readBigUInt64BE(2)));
      if (this.unread.length < end) return;
      const [opcode, payload] = [first & 0x0f, this.unread.subarray(start, end)];
      this.unread = this.unread.subarray(end);
      if (opcode === PING) this.write(PONG, payload);
      if (opcode === CLOSE) this.close();
      if (opcode > TEXT) continue;
      this.fragments.push(payload);
      if (first & 0x80) this.receive(Buffer.concat(this.fragments.splice(0)).toString());
    }
  }
}
