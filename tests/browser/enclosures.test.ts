import { expect, test } from "vitest";
import { accessible } from "./support/axe";
import { call, signIn } from "./support/browser";
import { script } from "./support/script";
import { shows } from "./support/tab";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("a pasted image and a dropped file go with the first prompt, and a removed one does not", async () => {
  const tab = await signIn();
  await tab.box.evaluate((box, pixel) => {
    const [clipboardData, dataTransfer] = [new DataTransfer(), new DataTransfer()];
    clipboardData.items.add(new File([Uint8Array.from(atob(pixel), (byte) => byte.charCodeAt(0))], "dot.png", { type: "image/png" }));
    for (const name of ["notes & 笔记.txt", "mistake.txt"]) dataTransfer.items.add(new File(["dropped"], name));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, PIXEL);
  await tab.button("Remove mistake.txt").click();
  await tab.begin(script([{ say: "Seen." }]));
  await expect.poll(() => tab.log.getByRole("img", { name: "dot.png" }).evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(1);
  await shows(tab.log.locator(".chip .clip"), ["notes & 笔记.txt"]);
  expect(await tab.download(tab.log.locator(".chip"))).toBe("dropped");
});

test("@ finds files and sessions, and a chosen session outlives a reload", async () => {
  const tab = await signIn();
  const options = tab.page.getByRole("listbox").getByRole("option");
  await tab.begin(script([{ say: "Planned." }]));
  await call(tab, "session/rename", { sessionId: tab.sessionId, title: "stable plans" });
  await tab.sessions.getByText("stable plans").waitFor();
  await tab.page.keyboard.press("Control+Shift+O");
  await tab.begin(script([{ say: "Ready." }]));
  await tab.put("docs/stable notes.md");
  await tab.box.pressSequentially("See @stab");
  await shows(options.locator("span"), ["docs/stable notes.md", "stable plans"]);
  await accessible(tab.page);
  await tab.box.press("Enter");
  await tab.box.pressSequentially("@plan");
  await shows(options.locator("span"), ["stable plans"]);
  await tab.box.press("Tab");
  await tab.page.reload();
  await tab.box.press("Enter");
  await shows(tab.prompts.last(), ['See @"docs/stable notes.md"']);
  await shows(tab.log.locator(".chip"), ["stable plans"]);
  await tab.log.locator('[data-kind="injected"]').first().waitFor();
});

test("commands are offered and run, a path is a prompt, and a compaction removes nothing that was seen", async () => {
  const tab = await signIn();
  await tab.begin(script([{ words: 300 }]));
  await tab.turns(1);
  await tab.box.pressSequentially("/perm");
  await tab.page.getByRole("option", { name: "/permission" }).click();
  await tab.page.keyboard.type("nonsense\n");
  await tab.page.getByRole("alert").waitFor();
  await expect.poll(() => tab.box.inputValue()).toBe("/permission nonsense");
  await tab.send("/permission read-only");
  await expect.poll(() => tab.page.getByRole("combobox", { name: "Permission" }).inputValue()).toBe("read-only");

  await tab.send(script([{ say: "Second." }]));
  await tab.turns(2);
  await tab.send("/compact");
  await tab.log.getByText("Context compacted").waitFor();
  await tab.page.reload();
  await shows(tab.replies, [expect.stringContaining("w299"), "Second."]);
  await shows(tab.log.locator('[data-kind="unknown"]'), []);
  await tab.send("/tmp is full");
  await shows(tab.prompts.last(), ["/tmp is full"]);
});
