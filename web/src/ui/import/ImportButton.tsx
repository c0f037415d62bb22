import { FileUp } from "lucide-react";
import { IMPORT_ENDINGS } from "../../runtime/model/importer";
import { FilePicker } from "../controls/FilePicker";
import { useText } from "../hooks";
import { useImport } from "./drop";

export function ImportButton() {
  return <FilePicker icon={FileUp} label={useText()("importSession")} accept={IMPORT_ENDINGS.join()} picked={useImport()} />;
}
