import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, inject, onTestFinished, test } from "vitest";
import { accessible } from "./support/axe";
import { call, ownYard, signIn } from "./support/browser";
import { BINARY, cleanEnv } from "./support/processes";
import { script, use } from "./support/script";
import { shows } from "./support/tab";

test("a terminal signs in through the page, follows a turn that starts there, and answers its approval", async () => {
  const [tab, { directory }, { url }] = [await signIn(), await ownYard(), inject("server")];
  const env = { ...cleanEnv, HOME: directory, XDG_CONFIG_HOME: directory, DISPLAY: undefined, WAYLAND_DISPLAY: undefined };
  const tmux = (...args: string[]) => promisify(execFile)("tmux", ["-u", "-f", "/dev/null", "-S", join(directory, "tmux"), ...args], { env });
  const screen = async () => (await tmux("capture-pane", "-pJ")).stdout;
  await tab.box.waitFor();
  const { sessionId } = await call<{ sessionId: string }>(tab, "session/create", { permission: "ask" });
  await tmux("new-session", "-d", "-x", "200", "-y", "80", "sh", "-c", '"$0" login "$1" && exec "$0" attach "$2"', BINARY, url, sessionId);
  onTestFinished(() => tmux("kill-server").then(() => undefined));

  await expect.poll(screen).toContain("#/terminal/");
  const [, code = "", link = ""] = /code (\w+):\s+(\S+)/.exec(await screen()) ?? [];
  await tab.page.goto(link);
  await tab.page.getByRole("heading", { name: code }).waitFor();
  await accessible(tab.page);
  await tab.button("Sign the terminal in").click();
  await expect.poll(screen).toContain("Ctrl-D leaves");

  await tab.page.goto(`${url}/#/s/${sessionId}`);
  await tab.begin(script([use("bash", { command: "echo $((6 * 7))" })], [{ say: "It ran." }]));
  await expect.poll(screen).toContain("Approval needed");
  await tmux("send-keys", "y", "Enter");
  await shows(tab.replies, ["It ran."]);
  await expect.poll(screen).toMatch(/^It ran\.$/m);
});
