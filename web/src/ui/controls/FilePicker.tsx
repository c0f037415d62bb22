import type { LucideIcon } from "lucide-react";
import { useRef } from "react";
import { IconButton } from ".";

export function FilePicker({ icon, label, accept, picked }: { icon: LucideIcon; label: string; accept?: string; picked: (files: File[]) => void }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={icon} label={label} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        accept={accept}
        multiple
        hidden
        onChange={({ target }) => {
          picked([...(target.files ?? [])]);
          // Or picking the same file again would be no change.
          target.value = "";
        }}
      />
    </>
  );
}
