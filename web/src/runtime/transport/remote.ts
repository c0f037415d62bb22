import type { Connection } from "./connection";
import type { Rpc } from "./rpc";

/** The server, as the client model sees it. */
export interface Remote {
  call: Rpc["call"];
  upload: Rpc["upload"];
  watch: Connection["watch"];
}
