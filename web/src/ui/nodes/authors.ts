import type { Author } from "../../generated/protocol";
import type { Translate } from "../strings";

/** A file can claim any name, so such an author must not pass for a member. */
export const isImported = ({ id }: Author) => id === "";

export function nameOf(author: Author | undefined, t: Translate): string {
  const name = author?.name || t("someone");
  return author && isImported(author) ? t("importedName", { name }) : name;
}
