import { File as FileIcon, MessagesSquare, X } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Recipient } from "../../runtime/model/drafts";
import { type Enclosure, isImage, UPLOAD_BYTES } from "../../runtime/model/enclosure";
import { randomId } from "../../runtime/random-id";
import { IconButton } from "../controls";
import { complain } from "../failures";
import { useAccount, useStore, useText } from "../hooks";
import { focusMessageBox } from "../keys";

export function useAttach(to: Recipient): (files: File[]) => void {
  const t = useText();
  const { drafts } = useAccount();
  return (files) => {
    const huge = files.find(({ size }) => size > UPLOAD_BYTES);
    if (huge) complain(t("tooLarge", { name: huge.name }));
    const added = files.filter(({ size }) => size <= UPLOAD_BYTES).map((file): Enclosure => ({ kind: "file", id: randomId(), name: file.name, file }));
    drafts.enclose(to, [...drafts.enclosures(to).get(), ...added]);
  };
}

/** Takes the files that are dropped anywhere on the page, unless they are being imported. */
export function DropZone({ attach, importsAround }: { attach: (files: File[]) => void; importsAround: boolean }) {
  const t = useText();
  const [over, setOver] = useState(false);
  const handle = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    const imported = event.defaultPrevented;
    event.preventDefault();
    setOver(!imported && (event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null)));
    if (event.type === "drop" && !imported) attach([...event.dataTransfer.files]);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, (event) => handle(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return over && <p className="drop-zone">{t(importsAround ? "dropHereOrAround" : "dropHere")}</p>;
}

export function Enclosures({ to }: { to: Recipient }) {
  const t = useText();
  const { drafts } = useAccount();
  const enclosures = useStore(drafts.enclosures(to));
  if (enclosures.length === 0) return null;
  const remove = (gone: Enclosure) => {
    drafts.enclose(to, enclosures.filter((other) => other !== gone));
    focusMessageBox();
  };
  return (
    <ul className="enclosures" aria-label={t("attachments")}>
      {enclosures.map((one) => (
        <li key={one.id} className="chip">
          {one.kind === "session" ? <MessagesSquare aria-hidden /> : isImage(one.file) ? <Thumbnail file={one.file} /> : <FileIcon aria-hidden />}
          <span className="clip">{one.name}</span>
          <IconButton className="small" icon={X} label={t("removeNamed", { name: one.name })} onClick={() => remove(one)} />
        </li>
      ))}
    </ul>
  );
}

function Thumbnail({ file }: { file: File }) {
  const image = useRef<HTMLImageElement>(null);
  useEffect(() => {
    const url = URL.createObjectURL(file);
    if (image.current) image.current.src = url;
    return () => URL.revokeObjectURL(url);
  }, [file]);
  return <img ref={image} alt="" />;
}
