import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from ".";
import { useText } from "../hooks";

/** `navigator.clipboard` is missing on plain HTTP. The copy command works everywhere. */
function copy(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  const done = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return done;
}

async function write(text: string): Promise<boolean> {
  const { clipboard } = navigator as Partial<Navigator>;
  return clipboard ? clipboard.writeText(text).then(() => true, () => copy(text)) : copy(text);
}

export function CopyButton({ text, label }: { text: string; label?: string }) {
  const t = useText();
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return undefined;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  return <IconButton className="small" icon={copied ? Check : Copy} label={copied ? t("copied") : (label ?? t("copy"))} onClick={() => void write(text).then(setCopied)} />;
}
