import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { accessible } from "./support/axe";
import { call, enter, newTenant, ownYard, runAdmin, visit } from "./support/browser";
import { freeAddress } from "./support/processes";
import { script, use } from "./support/script";
import { modelFlags, node } from "./support/server";
import { shows } from "./support/tab";

const server = inject("server");

test("somebody is invited from another site, promoted and removed, and their session is handed over", async () => {
  const tab = await enter(newTenant(), "ann", "admin");
  const { page } = tab;
  await tab.openSettings("People");
  await page.getByLabel("Email", { exact: true }).fill("Newt@Example.com");
  await page.keyboard.press("Enter");
  const link = await page.getByLabel("Invitation link", { exact: true }).inputValue();
  await tab.region("Members").getByText("Invited").waitFor();
  await accessible(page);

  const newt = await visit("about:blank");
  await newt.page.route("http://localhost/mail", (route) => route.fulfill({ contentType: "text/html", body: `<a href="${link}">Join</a>` }));
  await newt.page.goto("http://localhost/mail");
  await newt.page.getByRole("link").click();
  await newt.begin(script([{ say: "Newt's work." }]));
  await newt.turns(1);
  await newt.page.goto(`${server.url}/#/settings/people`);
  await newt.page.getByText("your role does not open it").waitFor();

  await tab.pick("Actions for newt", "Make an admin");
  await shows(tab.region("Members").locator(".tag"), ["Admin", "Admin"]);
  await newt.openSettings("People");
  await tab.pick("Actions for newt", "Set a budget");
  await tab.dialog.getByLabel("Tokens a month").fill("2500000");
  await accessible(page);
  await page.keyboard.press("Enter");
  await page.getByText("/ 2.5M tokens").waitFor();

  await tab.pick("Actions for newt", "Remove");
  await tab.button("Remove", tab.dialog).click();
  await shows(newt.heading, ["You are signed out"]);
  await tab.region("Leavers").getByText("Sessions: 1").waitFor();
  await tab.pick("Actions for newt", "Hand sessions over");
  await tab.dialog.getByLabel("New owner").selectOption({ label: "ann (ann@example.com)" });
  await accessible(page);
  await tab.button("Hand sessions over", tab.dialog).click();
  await tab.sessions.getByRole("link").click();
  await shows(tab.replies, ["Newt's work."]);
});

test("a provider's key is never shown, and its model becomes the default", async () => {
  const tab = await enter(newTenant(), "ann", "admin");
  const { page, dialog } = tab;
  const [name, key] = ["<i>Own</i>", "sk-never-shown"];
  await tab.openSettings("Models");
  await tab.button("Add a provider").click();
  for (const [label, value] of Object.entries({ Name: name, "Base URL": `${server.outsideUrl}/v1`, Key: key, "Model ID": "big" })) await dialog.getByLabel(label, { exact: true }).fill(value);
  await tab.button("Add a model").click();
  await page.keyboard.type("small");
  await accessible(page);
  await page.keyboard.press("Enter");
  await shows(tab.region("Providers").locator(".entry :is(strong, .tag, small)"), [name, "Key stored", `${server.outsideUrl}/v1 · big, small`]);

  await tab.button(`Edit ${name}`).click();
  expect(await dialog.getByLabel("Key", { exact: true }).inputValue()).toBe("");
  await dialog.getByLabel("Base URL").fill(`${server.outsideUrl}/v2`);
  await page.keyboard.press("Enter");
  await shows(dialog.getByRole("alert"), ["key: give it again when the url changes"]);
  await page.keyboard.press("Escape");

  await tab.region("Default model").getByRole("combobox").selectOption({ label: `small · ${name}` });
  await tab.button("Save").click();
  await page.getByText("Saved").waitFor();
  await accessible(page);
  await page.getByRole("link", { name: "New session" }).click();
  await shows(page.getByLabel("Model", { exact: true }).locator(":checked"), [`small · ${name}`]);
  await page.getByLabel("Model", { exact: true }).selectOption({ label: `big · ${name}` });

  await tab.openSettings("Models");
  await tab.button(`Remove ${name}`).click();
  await tab.button("Remove", dialog).click();
  await shows(tab.region("Providers").getByRole("listitem"), []);
  await page.getByRole("link", { name: "New session" }).click();
  await shows(page.getByLabel("Model", { exact: true }).locator(":checked"), ["scripted"]);
  await tab.begin(script([{ say: "Hello." }]));
});

test("a budget stops a turn and holds the next prompt back, and the usage shows why", async () => {
  const tab = await enter(newTenant(), "ann", "admin");
  const { page } = tab;
  await tab.openSettings("Budgets and retention");
  await page.getByLabel("Tokens for each person").fill("1");
  await page.keyboard.press("Enter");
  await tab.region("Monthly budgets").getByText("Saved").waitFor();
  await page.getByLabel("Days to keep sessions").fill("30");
  await page.keyboard.press("Enter");
  await tab.button("Shorten").click();
  await tab.region("Retention").getByText("Saved").waitFor();
  expect(await call(tab, "tenant/policy", {})).toEqual({ personMonthlyTokens: 1, sessionDays: 30 });
  await accessible(page);

  await page.getByRole("link", { name: "New session" }).click();
  await tab.begin(script([use("glob", { pattern: "*" })], [{ say: "Never said." }]));
  await shows(tab.log.locator(".danger"), [expect.stringContaining("token budget is used up. An admin can raise it. BUDGET_EXCEEDED")]);
  await tab.send(script([{ say: "Later." }]));
  await shows(tab.region("Unsent prompts").getByRole("alert"), [expect.stringContaining("token budget is used up")]);
  await accessible(page);

  await tab.openSettings("Usage");
  await shows(page.locator(".meter .tag"), ["Used up"]);
  await shows(page.locator(".bars .clip"), ["ann", expect.stringContaining("scripted")]);
  expect(await page.getByRole("slider").getAttribute("aria-valuetext")).toMatch(/^[\d-]{10}: [1-9][\d,]* tokens$/);
  expect(await tab.download(page.getByRole("link", { name: "Download CSV" }))).toMatch(/ann,ann@example.com,[^,]+,scripted,1,/);
  await accessible(page);
  await page.getByLabel("From", { exact: true }).fill("2001-01-01");
  await page.getByText("at most 366 days").waitFor();

  await call(tab, "tenant/setPolicy", {});
  await tab.sessions.getByRole("link").click();
  await tab.button("Try again").click();
  await shows(tab.replies, ["Later."]);
});

test("the audit log is paged, filtered and downloaded, and the tenant is deleted by its name", async () => {
  const tenant = newTenant();
  const tab = await enter(tenant, "ann", "admin");
  const { page } = tab;
  await Promise.all(Array.from({ length: 100 }, (_, index) => call(tab, "tenant/setAllowedHosts", { hosts: [`host${index}.example`] })));
  await call(tab, "credentials/createToken", { name: "<img src=audit>" });
  await tab.openSettings("Audit log");
  const [actions, subjects] = [page.locator("td.strong"), page.locator("td.wide")];
  await subjects.first().getByText("<img src=audit>").waitFor();
  await tab.button("Older").click();
  await actions.getByText("Signed in").waitFor();
  await accessible(page);
  await page.getByRole("combobox", { name: "Action" }).selectOption("credential-created");
  await page.getByLabel("Person or subject").fill("<IMG");
  await shows(subjects, ["<img src=audit> token"]);
  const csv = await tab.download(page.getByRole("link", { name: "Download CSV" }));
  expect(csv.trim().split(/\r?\n/).slice(1)).toEqual([expect.stringContaining("ann@example.com,credential-created,<img src=audit>,token")]);
  await page.getByLabel("To", { exact: true }).fill("2001-01-01");
  await page.getByText("Nothing matches.").waitFor();

  await tab.openSettings("Delete the tenant");
  await page.getByLabel("to confirm").fill(tenant.slice(0, -1));
  expect(await tab.button("Delete for good").isEnabled()).toBe(false);
  await page.getByLabel("to confirm").fill(tenant);
  await accessible(page);
  await tab.button("Delete for good").click();
  await shows(tab.heading, ["You are signed out"]);
});

test("an operator sees sessions without their text, and drains a node", async () => {
  const [yard, address, tenant] = [await ownYard(), await freeAddress(), newTenant()];
  const tab = await enter(tenant, "otto");
  await tab.begin(script([{ say: "Private." }]));
  await runAdmin(server, "operator", "--user", "otto@example.com");
  await node(yard, "host", server.config, "--data", join(yard.directory, "host"), "--listen", address, ...modelFlags(server.modelUrl));
  const { sessionId } = tab;
  await tab.openSettings("Cluster");
  await shows(tab.page.getByRole("row", { name: sessionId }).locator(".wide"), [`otto@example.com · ${tenant} ${sessionId}`]);
  await accessible(tab.page);
  await tab.button(`Drain ${address}`).click();
  await tab.button("Drain", tab.dialog).click();
  await tab.region("Host nodes").getByText(address).waitFor({ state: "detached" });
});
