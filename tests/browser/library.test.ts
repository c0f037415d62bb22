import { expect, test } from "vitest";
import { accessible } from "./support/axe";
import { call, newLink, prompt, signIn, visit } from "./support/browser";
import { script } from "./support/script";
import { shows, type Tab } from "./support/tab";

const listed = (tab: Tab) => tab.sessions.locator("h2, .clip");

async function choose(tab: Tab, title: string, action: string): Promise<void> {
  await tab.button(`Actions for ${title}`).click();
  await tab.page.getByRole("menuitem", { name: action }).click();
}

test("pins, the archive and deletion reach another tab", async () => {
  const first = await signIn();
  for (const title of ["old", "mid", "new"]) await prompt(first, (await call<{ sessionId: string }>(first, "session/create", {})).sessionId, title);
  const second = await first.twin();
  await shows(listed(first), ["new", "mid", "old"]);
  await choose(first, "old", "Pin");
  await shows(listed(second), ["Pinned", "old", "Recent", "new", "mid"]);
  await shows(listed(first), ["Pinned", "old", "Recent", "new", "mid"]);
  await choose(first, "new", "Archive");
  await shows(listed(second), ["Pinned", "old", "Recent", "mid"]);

  await second.button("Archived").click();
  await shows(listed(second), ["Archived", "new"]);
  await choose(second, "new", "Restore");
  await shows(listed(first), ["Pinned", "old", "Recent", "new", "mid"]);
  await second.button("Archived").click();

  await second.sessions.getByRole("link", { name: "mid" }).click();
  await choose(first, "mid", "Delete");
  await accessible(first.page);
  await first.button("Delete", first.page.getByRole("dialog")).click();
  await shows(listed(second), ["Pinned", "old", "Recent", "new"]);
  await second.page.getByRole("heading", { name: "Session not found" }).waitFor();
});

test("a reply is copied, and a fork holds the turns up to where it was made", async () => {
  const tab = await signIn({ permissions: ["clipboard-read", "clipboard-write"] });
  await tab.begin(script([{ say: "**One**" }]));
  await tab.send(script([{ say: "Two" }]));
  await tab.turns(2);
  await tab.button("Copy the reply").first().click();
  await expect.poll(() => tab.page.evaluate(() => navigator.clipboard.readText())).toBe("**One**");
  await tab.button("Fork from here").first().click();
  await tab.log.getByText("Forked here.").waitFor();
  await shows(tab.replies, ["One"]);
  await tab.sessions.locator("[aria-current]").getByRole("img", { name: "Fork" }).waitFor();
});

test("a new session names its repository once, and each try of a clone that fails says why", async () => {
  const tab = await signIn();
  await accessible(tab.page);
  // The server under test serves no repository.
  const git = `${new URL(tab.page.url()).origin}/none.git`;
  const why: unknown = expect.stringMatching(/could not be cloned: \S/);
  const [remarks, told] = [tab.log.locator('[data-kind="remark"] .note:visible'), [`Repository: ${git} (next)`, why]];
  // The prompt waits until the first try has failed, so its turn makes a second.
  await tab.page.route("**/session/prompt", (route) => remarks.nth(1).waitFor().then(() => route.continue()));
  await tab.page.getByRole("textbox", { name: "Repository URL" }).fill(git);
  await tab.page.getByRole("textbox", { name: "Branch or tag" }).fill("next");
  await tab.send(script([{ say: "Hello." }]));
  await shows(tab.log.locator('[data-kind="turn-error"]'), [why]);
  await shows(remarks, told);
});

test("git credentials and allowed hosts are kept, and only an admin sees the hosts", async () => {
  const tab = await signIn();
  const { page } = tab;
  const hosts = page.getByRole("textbox", { name: "Allowed hosts" });
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByLabel("URL", { exact: true }).fill("https://git.example/acme");
  await page.getByLabel("Token").fill("secret");
  await tab.button("Add").click();
  await shows(page.locator("li code"), ["https://git.example/acme"]);
  await accessible(page);
  await tab.button("Remove https://git.example/acme").click();
  await shows(page.locator("li code"), []);
  await tab.openSettings("Allowed hosts");
  await hosts.fill("a.example\n\nb.example");
  await tab.button("Save").click();
  await page.getByText("Saved").waitFor();
  await page.reload();
  expect(await hosts.inputValue()).toBe("a.example\nb.example");
  await accessible(page);

  const member = await visit(await newLink(undefined, "member"));
  await member.page.getByRole("link", { name: "Settings" }).click();
  await shows(member.page.getByRole("navigation", { name: "Settings" }).getByRole("link"), ["General", "Account", "Usage"]);
});
