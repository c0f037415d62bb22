import { CircleAlert, FileUp, X } from "lucide-react";
import type { Import } from "../../runtime/model/importer";
import { IconButton } from "../controls";
import { explain } from "../failures";
import { useAccount, useStore, useText } from "../hooks";

export function ImportNotices() {
  const imports = useStore(useAccount().importer.imports);
  return (
    imports.length > 0 && (
      <div className="imports">
        {imports.map((one, index) => (
          <Notice key={index} {...one} />
        ))}
      </div>
    )
  );
}

function Notice({ file, sent, warnings, error }: Import) {
  const t = useText();
  const { importer } = useAccount();
  const { name } = file;
  const ended = error ?? warnings;
  const title = error ? t("importFailed", { name, reason: explain(error, t) }) : t(warnings ? "importWarnings" : sent < 1 ? "importSending" : "importReading", { name });
  return (
    <div className={error ? "notice import danger" : "notice import"} role={error ? "alert" : "status"}>
      {ended ? <CircleAlert aria-hidden /> : <FileUp aria-hidden />}
      <div>
        <p>{title}</p>
        {!ended && <progress aria-label={title} value={sent} />}
        {warnings && (
          <ul tabIndex={0}>
            {warnings.map((warning, index) => (
              <li key={index}>{warning}</li>
            ))}
          </ul>
        )}
      </div>
      {ended && <IconButton icon={X} label={t("dismiss")} onClick={() => importer.dismiss(file)} />}
    </div>
  );
}
