import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { ROOT } from "../../browser/support/processes";
import { listening } from "./network";
import { IS_ROOT } from "./programs";
import type { Scratch } from "./scratch";

/** Runs one of deploy/'s files in nginx's `http` block, with each of `changes` made to it. */
export async function startNginx(scratch: Scratch, file: string, port: number, changes: Record<string, string>): Promise<void> {
  let site = await readFile(join(ROOT, file), "utf8");
  for (const [from, to] of Object.entries(changes)) {
    if (!site.includes(from)) throw new Error(`${file} has no ${from}`);
    site = site.replace(from, to);
  }
  const home = await scratch.directory("nginx");
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${home}/${kind};`).join(" ");
  // As root, nginx looks up a user for its workers even if it starts none.
  const config = `${IS_ROOT ? "user root; " : ""}daemon off; master_process off; pid ${home}/pid; error_log stderr; events {} http { access_log off; ${temporary}\n${site}}`;
  await scratch.start(["nginx", "-e", "stderr", "-p", home, "-c", await scratch.file("nginx.conf", config)]).until(() => listening(port));
}
