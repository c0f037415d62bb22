import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { accessible } from "./support/axe";
import { signIn } from "./support/browser";
import { script, use } from "./support/script";
import { shows, type Tab } from "./support/tab";

function drop({ page }: Tab, selector: string, name: string, type = "drop"): Promise<void> {
  return page.locator(selector).evaluate((target, { name, type }) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["no session"], name));
    target.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
  }, { name, type });
}

test("an exported session is imported by somebody else, with its subagent, and its author is marked as imported", async () => {
  const [source, tab] = [await signIn(), await signIn()];
  const delegate = use("subagent", { description: "Helper", prompt: script([{ say: "Helped." }]) });
  await source.begin(script([use("write", { file_path: "a.txt", content: "a" }), delegate], [{ say: "Worth **keeping**." }]));
  await source.turns(1);
  await source.log.getByRole("link", { name: "Helper" }).click();
  await shows(source.replies, ["Helped."]);
  await shows(source.log.locator(".prompt .tag"), []);
  await source.page.goBack();
  await shows(source.replies, ["Worth keeping."]);
  const exported = async (item: string) => {
    const [download] = await Promise.all([source.page.waitForEvent("download"), source.pick("Session actions", item)]);
    return { name: download.suggestedFilename(), mimeType: "", buffer: await readFile(await download.path()) };
  };
  expect((await exported("Export as Markdown")).buffer.toString()).toContain("Worth **keeping**.");

  const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.button("Import a session").click()]);
  await chooser.setFiles(await exported("Export as ZIP"));
  await shows(tab.replies, ["Worth keeping."]);
  await tab.log.getByText("ann imported what is above from a file.").waitFor();
  expect(await tab.button("Review this turn's changes").count()).toBe(0);
  await shows(tab.log.locator(".prompt .tag"), ["imported"]);
  await tab.send(script([{ say: "And on." }]));
  await shows(tab.replies, ["Worth keeping.", "And on."]);
  await shows(tab.log.locator(".prompt .tag"), ["imported"]);
  await tab.log.getByRole("link", { name: "Helper" }).click();
  await shows(tab.replies, ["Helped."]);
});

test("where a file is dropped decides whether it is attached or imported, and refusals and warnings are shown", async () => {
  const tab = await signIn();
  const { page } = tab;
  await tab.box.waitFor();
  await expect.poll(async () => (await drop(tab, ".placard", "any", "dragover"), page.locator(".drop-zone").allTextContents())).toEqual([expect.stringMatching(/attach.*import/)]);
  await drop(tab, ".composer", "attached.zip");
  await drop(tab, ".placard", "broken.jsonl");
  await shows(page.getByRole("alert"), [expect.stringMatching(/^broken.jsonl was not imported: (?!HTTP)./)]);
  await shows(page.locator(".enclosures .clip"), ["attached.zip"]);
  await tab.button("Dismiss").click();
  await drop(tab, ".sidebar", "photo.png");
  await shows(page.getByRole("alert"), ["photo.png is not a .zip, .jsonl or .zstd file."]);

  await tab.begin(script([{ say: "Here." }]));
  const json = { sessionId: tab.sessionId, warnings: ["<b>One</b> attachment is missing."] };
  await page.getByRole("link", { name: "New session" }).click();
  await page.route("**/api/session.import", (route) => route.fulfill({ json }));
  await drop(tab, ".sidebar", "Old.ZSTD");
  await shows(tab.replies, ["Here."]);
  await shows(page.locator(".import li"), json.warnings);
  await accessible(page);
});
