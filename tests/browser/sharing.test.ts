import { expect, inject, test } from "vitest";
import { accessible } from "./support/axe";
import { call, enter, newTenant } from "./support/browser";
import { script, use } from "./support/script";
import { shows, type Tab } from "./support/tab";

async function pair(): Promise<[owner: Tab, guest: Tab]> {
  const tenant = newTenant();
  return [await enter(tenant, "ann"), await enter(tenant, "ben")];
}

const share = (owner: Tab, role: string) => call(owner, "session/share", { sessionId: owner.sessionId, subject: { kind: "user", email: "ben@example.com" }, role });

test("a guest's controls follow the role that the owner gives, until the share is revoked", async () => {
  const [owner, guest] = await pair();
  await owner.page.getByLabel("Permission", { exact: true }).selectOption("ask");
  await owner.begin(script([{ say: "Ready." }]));
  await owner.turns(1);
  await owner.send(script([use("write", { file_path: "a.txt", content: "a" })]));
  await owner.approval.waitFor();

  await owner.button("Share").click();
  await owner.dialog.getByRole("option", { name: "Viewer" }).first().waitFor({ state: "attached" });
  await owner.page.keyboard.type("BE");
  await owner.dialog.getByRole("option", { name: "ben@example.com" }).waitFor();
  await accessible(owner.page);
  await owner.page.keyboard.press("Enter");
  const role = owner.dialog.getByLabel("Role of ben");
  await role.waitFor();
  await accessible(owner.page);
  expect(await owner.dialog.getByLabel("Link to this session", { exact: true }).inputValue()).toBe(owner.page.url());

  await shows(guest.sessions.locator("small"), ["ann · Viewer"]);
  await guest.sessions.getByRole("link").click();
  await guest.approval.getByText("The owner or an approver decides this.").waitFor();
  await guest.button("Session actions").click();
  await shows(guest.page.getByRole("menuitem"), ["Export as ZIP", "Export as Markdown"]);
  await guest.page.keyboard.press("Escape");
  expect([await guest.box.count(), await guest.button("Rename").count(), await guest.button("Allow once").count()]).toEqual([0, 0, 0]);
  await accessible(guest.page);

  await role.selectOption("prompter");
  await shows(guest.page.getByLabel("Permission", { exact: true }).locator("option:disabled"), ["Work freely"]);
  await guest.openPanel("Files");
  await guest.panel.getByRole("link").waitFor();
  const upload = guest.panel.locator("input[type=file]");
  expect([await upload.count(), await guest.button("Allow once").count()]).toEqual([0, 0]);

  await role.selectOption("approver");
  await guest.button("Allow once").click();
  await shows(owner.log.locator(".note"), ["ben allowed write"]);
  expect(await upload.count()).toBe(1);

  await owner.button("Remove ben").click();
  await shows(guest.heading, ["You no longer have access"]);
  await shows(guest.sessions.getByRole("link"), []);
  await accessible(guest.page);

  await owner.dialog.getByLabel("Role of Everybody").selectOption("viewer");
  await guest.button("Fork").click();
  await guest.log.getByText("Forked here.").waitFor();
  await guest.box.waitFor();
  await owner.page.keyboard.press("Escape");
  await shows(owner.page.locator(":focus"), ["Share"]);
  await owner.sessions.getByRole("img", { name: "Shared" }).waitFor();
});

test("a push with the owner's git credential is not for a guest to allow", async () => {
  const [owner, guest] = await pair();
  const { outsideUrl } = inject("server");
  await call(owner, "gitCredentials/set", { url: outsideUrl, token: "secret" });
  await owner.page.getByRole("textbox", { name: "Repository URL" }).fill(`${outsideUrl}/app.git`);
  await owner.begin(script([use("bash", { command: "git push -q origin HEAD:by-a-guest" })]));
  await share(owner, "approver");
  await guest.page.goto(owner.page.url());
  await guest.approval.getByText("only they can allow it").waitFor();
  await owner.approval.waitFor();
  expect([await guest.button("Allow once").isEnabled(), await owner.button("Allow once").isEnabled()]).toEqual([false, true]);
  await guest.button("Reject").click();
  await owner.log.getByText("ben rejected").waitFor();
});

test("a guest's role is known for a session that the list does not hold", async () => {
  const [owner, guest] = await pair();
  await owner.begin(script([{ say: "Old." }]));
  await share(owner, "viewer");
  await guest.page.route("**/api/session/list", (route) => route.abort());
  await guest.page.routeWebSocket("**/remote.mux", (socket) => {
    const server = socket.connectToServer();
    server.onMessage((frame) => frame.includes('"upsert"') || socket.send(frame));
  });
  await guest.page.goto("about:blank");
  await guest.page.goto(owner.page.url());
  await guest.button("Viewer").click();
  await shows(guest.dialog.locator("li > small"), ["Owner", "Viewer", "No access"]);
  expect(await guest.box.count()).toBe(0);
});
