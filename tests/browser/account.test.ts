import { expect, inject, test } from "vitest";
import { accessible } from "./support/axe";
import { admin, enter, newTenant, signIn, visit } from "./support/browser";
import { script } from "./support/script";
import { shows } from "./support/tab";

const server = inject("server");

test("a token is shown once and revoked, and so is another device, which loses its draft", async () => {
  const tab = await enter(newTenant(), "ann");
  await tab.openSettings("Account");
  await tab.page.getByLabel("Name", { exact: true }).fill("<b>CI</b>");
  await tab.page.keyboard.press("Enter");
  const authorization = `Bearer ${await tab.page.getByLabel("New token", { exact: true }).inputValue()}`;
  const status = async () => (await fetch(`${server.url}/api/usage.csv`, { headers: { authorization } })).status;
  expect(await status()).toBe(200);
  await tab.button("Link for another device").click();
  const phone = await visit(await tab.page.getByLabel("Sign-in link", { exact: true }).inputValue(), { userAgent: "Mozilla/5.0 (Android 16) Firefox/150.0" });
  await phone.box.fill("half a thought");
  await accessible(tab.page);

  await tab.page.reload();
  for (const name of ["<b>CI</b>", "Firefox · Android"]) {
    await tab.button(`Revoke ${name}`).click();
    await tab.button("Revoke", tab.dialog).click();
    await tab.button(`Revoke ${name}`).waitFor({ state: "detached" });
  }
  await shows(phone.heading, ["You are signed out"]);
  expect([await status(), await tab.page.getByLabel("New token", { exact: true }).count(), await phone.stored()]).toEqual([401, 0, "{}"]);
});

test("a tenant switch takes every tab along, and signing out leaves no text behind", async () => {
  const [first, second] = [newTenant(), newTenant()];
  await admin("link", server, second, "member", "switcher@example.com");
  const tab = await enter(first, "switcher");
  await tab.begin(script([{ say: "In the first." }]));
  await tab.box.fill("a draft");
  const other = await tab.twin();
  await other.openSettings("Account");
  await accessible(other.page);
  await other.button(`Switch to ${second}`).click();
  for (const { page } of [other, tab]) await page.locator(".who").getByText(second).waitFor();
  await shows(tab.heading, ["What shall we work on?"]);
  await tab.sessions.getByText("Your sessions will appear here.").waitFor();
  expect(await tab.stored()).toContain("a draft");

  await other.button("Sign out").click();
  for (const { heading } of [other, tab]) await shows(heading, ["You are signed out"]);
  expect(await tab.stored()).toBe("{}");
});

test("a draft outlives a sign-in that has run out", async () => {
  const tenant = newTenant();
  const tab = await enter(tenant, "sleeper");
  await tab.box.fill("half a thought");
  await expect.poll(() => tab.stored()).toContain("half a thought");
  // By the time of its list, the page has noted when the sign-in ends.
  await tab.sessions.getByText("Your sessions will appear here.").waitFor();
  await tab.page.clock.setSystemTime(Date.now() + 400 * 86_400_000);
  await tab.page.context().clearCookies();
  await tab.page.reload();
  await shows(tab.heading, ["You are signed out"]);
  await tab.page.goto(await admin("link", server, tenant, "member", "sleeper@example.com"));
  await expect.poll(() => tab.box.inputValue()).toBe("half a thought");
});

test("a prompt that is held back says why, and does not pass to the next person in the browser", async () => {
  const tab = await signIn();
  await tab.begin(script([{ say: "Ann's." }]));
  const error = { code: "gateway/rate-limited", message: "slow down", details: {} };
  await tab.page.route("**/api/session/prompt", (route) => route.fulfill({ status: 429, json: { error } }));
  await tab.send("for my eyes only");
  await shows(tab.region("Unsent prompts").locator("p"), ["for my eyes only", "Not sent. There are too many requests just now. Try again in a moment."]);

  const next = await tab.page.context().newPage();
  await next.goto(await admin("link", server, newTenant(), "member", "ben@example.com"));
  await tab.page.locator(".who").getByText("ben").waitFor();
  await shows(tab.heading, ["What shall we work on?"]);
  expect(await tab.stored()).not.toContain("for my eyes only");
});
