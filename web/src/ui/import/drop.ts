import { useEffect, useEffectEvent, useState } from "react";
import { isImportable } from "../../runtime/model/importer";
import { complain } from "../failures";
import { useAccount, useText } from "../hooks";
import { navigate } from "../route";
import { closeDrawer } from "../sidebar/state";

export function useImport(): (files: File[]) => void {
  const t = useText();
  const { importer } = useAccount();
  return (files) => {
    const other = files.find((file) => !isImportable(file));
    if (other) complain(t("notImportable", { name: other.name }));
    closeDrawer();
    const from = location.hash;
    // Somebody who has gone elsewhere meanwhile stays there, and finds the session in the list.
    void importer.run(files.filter(isImportable)).then((sessionId) => sessionId !== undefined && location.hash === from && navigate(sessionId));
  };
}

/** Imports what is dropped on the sidebar, and exports that are dropped around the start page's composer. Says whether files hover over the sidebar. */
export function useImportDrop(): boolean {
  const start = useImport();
  const [over, setOver] = useState(false);
  const handle = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    const within = (selector: string, target = event.target) => target instanceof Element && target.closest(selector) !== null;
    // A file's name is hidden until it is dropped.
    const files = [...event.dataTransfer.files];
    const besideComposer = within(".start") && !within(".composer") && files.length > 0 && files.every(isImportable);
    setOver(event.type !== "drop" && within(".sidebar", event.type === "dragleave" ? event.relatedTarget : event.target));
    if (!within(".sidebar") && !besideComposer) return;
    event.preventDefault();
    if (event.type === "drop") start(files);
  });
  useEffect(() => {
    const listening = new AbortController();
    // Capturing puts it ahead of the composer.
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, (event) => handle(event), { signal: listening.signal, capture: true });
    return () => listening.abort();
  }, []);
  return over;
}
