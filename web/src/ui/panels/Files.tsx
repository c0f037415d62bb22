import { Download, File as FileIcon, FileSymlink, Folder, Upload } from "lucide-react";
import { Fragment, useCallback, useMemo, useState } from "react";
import type { DirectoryEntry } from "../../generated/protocol";
import { numbered } from "../code/lines";
import { Listing } from "../code/Listing";
import { Confirm } from "../controls/Confirm";
import { FilePicker } from "../controls/FilePicker";
import { Loaded, useLoad } from "../controls/load";
import { attempt } from "../failures";
import { formatBytes } from "../format";
import { useMay, useProjection, useSession, useText } from "../hooks";
import { arrowKeys } from "../keys";

const ICONS = { directory: Folder, file: FileIcon, symlink: FileSymlink, other: FileIcon };
const FIRST_ENTRIES = 500;

interface Place {
  names: string[];
  file: boolean;
}

const useVersion = () => useProjection("workspace", (workspace) => workspace?.version ?? 0);

export function Files() {
  const [place, setPlace] = useState<Place>({ names: [], file: false });
  const go = (next: Place) => {
    // The button that was pressed is about to go.
    document.activeElement?.closest<HTMLElement>("[role=tabpanel]")?.focus();
    setPlace(next);
  };
  const Body = place.file ? FileView : FolderView;
  return <Body key={place.names.join("/")} names={place.names} go={go} />;
}

interface ViewProps {
  names: string[];
  go: (place: Place) => void;
}

function Crumbs({ names, go }: ViewProps) {
  const t = useText();
  return (
    <nav className="crumbs" aria-label={t("path")}>
      {[t("workspace"), ...names].map((name, depth) => (
        <Fragment key={depth}>
          {depth > 0 && " / "}
          {depth === names.length ? <strong>{name}</strong> : <button onClick={() => go({ names: names.slice(0, depth), file: false })}>{name}</button>}
        </Fragment>
      ))}
    </nav>
  );
}

function FolderView({ names, go }: ViewProps) {
  const t = useText();
  const { workspace } = useSession();
  const path = names.join("/");
  const load = useLoad(useCallback(() => workspace.list(path), [workspace, path]), { version: useVersion() });
  // An upload would be a way round the approvals that the tighter modes ask for.
  const mayUpload = useMay(useProjection("permissions")?.currentValue === "workspace-write" ? "prompter" : "approver");
  const [limit, setLimit] = useState(FIRST_ENTRIES);
  const [clashing, setClashing] = useState<File[]>();
  const taken = (files: File[]) => files.map(({ name }) => name).filter((name) => load.value?.entries.some((entry) => entry.name === name));
  const upload = async (files: File[]) => {
    for (const file of files) if (!(await attempt(workspace.put([...names, file.name].join("/"), file)))) break;
    load.again();
  };
  const answered = (confirmed: boolean) => {
    if (confirmed && clashing) void upload(clashing);
    setClashing(undefined);
  };
  return (
    <>
      <div className="toolbar">
        <Crumbs names={names} go={go} />
        {mayUpload && <FilePicker icon={Upload} label={t("upload")} picked={(files) => (taken(files).length > 0 ? setClashing(files) : void upload(files))} />}
        <a className="button" href={workspace.downloadUrl("archive")} download>
          <Download aria-hidden />
          {t("downloadArchive")}
        </a>
      </div>
      {clashing && <Confirm title={t("replaceTitle")} text={taken(clashing).join(", ")} action={t("replace")} done={answered} />}
      <Loaded load={load}>
        {({ entries, truncated }) => (
          <>
            <ul className="entries" onKeyDown={arrowKeys("button")}>
              {entries.slice(0, limit).map((entry) => (
                <Entry key={entry.name} entry={entry} open={() => go({ names: [...names, entry.name], file: entry.kind !== "directory" })} />
              ))}
            </ul>
            {entries.length === 0 && <p className="empty">{t("emptyFolder")}</p>}
            {entries.length > limit && (
              <button className="more" onClick={() => setLimit(limit * 4)}>
                {t("moreSessions")}
              </button>
            )}
            {truncated && <p className="remark">{t("notAll")}</p>}
          </>
        )}
      </Loaded>
    </>
  );
}

function Entry({ entry: { name, kind, bytes }, open }: { entry: DirectoryEntry; open: () => void }) {
  const Icon = ICONS[kind];
  return (
    <li>
      <button onClick={open}>
        <Icon aria-hidden />
        <span className="clip">{name}</span>
        {kind === "file" && <small>{formatBytes(bytes)}</small>}
      </button>
    </li>
  );
}

function FileView({ names, go }: ViewProps) {
  const t = useText();
  const { workspace } = useSession();
  const path = names.join("/");
  const load = useLoad(useCallback(() => workspace.read(path), [workspace, path]), { version: useVersion() });
  const text = load.value?.text;
  const lines = useMemo(() => numbered(text ?? ""), [text]);
  return (
    <>
      <div className="toolbar">
        <Crumbs names={names} go={go} />
        <a className="button" href={workspace.fileUrl(path)} download={names.at(-1)}>
          <Download aria-hidden />
          {t("download")}
        </a>
      </div>
      <Loaded load={load}>
        {({ truncated, bytes }) => (
          <div className="card">
            {lines.length > 0 && <Listing path={path} lines={lines} />}
            <p className="remark">
              {formatBytes(bytes)} {text === undefined ? `· ${t("noPatch")}` : truncated && `· ${t("notAll")}`}
            </p>
          </div>
        )}
      </Loaded>
    </>
  );
}
