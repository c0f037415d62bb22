import type { Part, Receipt } from "../../generated/protocol";
import { CallError } from "../call-error";
import type { Remote } from "../transport/remote";
import { routeUrl } from "./routes";

export interface EnclosedFile {
  kind: "file";
  id: string;
  name: string;
  /** Absent after a reload. */
  file?: File;
  /** Set once it is uploaded, so that another try does not send it again. */
  receiptId?: string;
}

/** What goes with a prompt's text: a file, or another session. */
export type Enclosure = EnclosedFile | { kind: "session"; id: string; name: string };

export const UPLOAD_BYTES = 100 * 2 ** 20;
/** Images travel inside the call, in base64, and have to leave it under its limit. The rest go as files. */
const INLINE_BYTES = 20 * 2 ** 20;

export function isImage(file: File | undefined): file is File {
  return file !== undefined && /^image\/(png|jpeg|gif|webp)$/.test(file.type);
}

export async function partsOf(enclosures: readonly Enclosure[], sessionId: string, remote: Remote): Promise<Part[]> {
  const parts: Part[] = [];
  let room = INLINE_BYTES;
  for (const enclosure of enclosures) {
    if (enclosure.kind === "session") {
      parts.push({ type: "session", sessionId: enclosure.id });
    } else if (isImage(enclosure.file) && enclosure.file.size <= room) {
      room -= enclosure.file.size;
      parts.push({ type: "image", mediaType: enclosure.file.type, name: enclosure.name, data: await base64(enclosure.file) });
    } else {
      parts.push({ type: "file", receiptId: (enclosure.receiptId ??= await upload(enclosure, sessionId, remote)) });
    }
  }
  return parts;
}

async function upload({ file, name }: EnclosedFile, sessionId: string, remote: Remote): Promise<string> {
  if (!file) throw new CallError("file-lost", name);
  return ((await remote.upload("POST", routeUrl("session/uploadFileBinary", sessionId, { name }), file)) as { value: Receipt }).value.receiptId;
}

function base64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(new CallError("file-lost", file.name));
    reader.readAsDataURL(file);
  });
}

export function parseEnclosures(json: string | undefined): Enclosure[] {
  try {
    return (JSON.parse(json ?? "[]") as Enclosure[]).filter(({ id, name }) => typeof id === "string" && typeof name === "string");
  } catch {
    return [];
  }
}
