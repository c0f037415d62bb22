import type { Calls } from "../../generated/protocol";
import type { Remote } from "../transport/remote";

type Method = Extract<keyof Calls, `${"tenant" | "operator"}/${string}`>;

/** The tenant and the cluster. Nothing of them is kept: a screen asks when it opens, and again after a change. */
export class Team {
  constructor(private readonly remote: Remote) {}

  call<M extends Method>(method: M, args: Calls[M]["args"]): Promise<Calls[M]["output"]> {
    return this.remote.call(method, args);
  }
}
