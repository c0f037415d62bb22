import type { EndReason, ModelRetry, TurnRef } from "../../generated/protocol";
import { single } from "./single";

export const retry = single<ModelRetry>("retry", (event) => (event.type === "model/retry" ? event.data : undefined));

/** A turn that did not simply complete: it failed, was stopped, or ran out of tokens. */
export const turnError = single<EndReason>("turn-error", (event) =>
  event.type === "turn/end" && event.data.reason.kind !== "completed" ? event.data.reason : undefined,
);

/** Another node took the session over in mid-turn. */
export const takeover = single<TurnRef>("takeover", (event) => (event.type === "turn/recovered" ? event.data : undefined));
