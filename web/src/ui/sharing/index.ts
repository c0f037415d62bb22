import { onNeed } from "../controls/on-need";

export const ShareDialog = onNeed(async () => (await import("./ShareDialog")).ShareDialog);
