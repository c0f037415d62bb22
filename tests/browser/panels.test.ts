import { expect, test } from "vitest";
import { accessible } from "./support/axe";
import { signIn } from "./support/browser";
import { script, untilFile, use } from "./support/script";
import { shows } from "./support/tab";

test("each turn's changes are shown, and files are browsed, uploaded and downloaded", async () => {
  const tab = await signIn();
  await tab.begin(script([use("bash", { command: "mkdir src; printf 'a\\nb\\n' > src/x.txt" })]));
  await tab.send(script([use("bash", { command: "printf 'a\\nc\\n' > src/x.txt" })]));
  await tab.turns(2);
  await tab.button("Review this turn's changes").first().click();
  await shows(tab.panel.locator(".added, .deleted"), ["a", "b"]);
  await tab.panel.getByRole("combobox").selectOption("2");
  await shows(tab.panel.locator(".added, .deleted"), ["b", "c"]);
  expect(await tab.download(tab.panel.getByRole("link", { name: "Patch" }))).toContain("+a\n+c\n");
  await accessible(tab.page);

  await tab.openPanel("Files");
  await tab.button("src", tab.panel).click();
  await shows(tab.panel.locator(".entries .clip"), ["x.txt"]);
  await tab.panel.locator("input[type=file]").setInputFiles({ name: "x.txt", mimeType: "text/plain", buffer: Buffer.from("uploaded") });
  await tab.button("Replace").click();
  await tab.panel.getByRole("button", { name: "x.txt 8 B" }).click();
  await shows(tab.panel.locator(".line"), ["uploaded"]);
  expect(await tab.download(tab.panel.getByRole("link", { name: "Download" }))).toBe("uploaded");
  await tab.page.keyboard.press("Escape");
  await tab.panel.waitFor({ state: "detached" });
});

test("a background job streams its output until it is stopped, and the trajectory shows where time went", async () => {
  const tab = await signIn();
  await tab.begin(script([use("bash", { command: `echo one; ${untilFile("go")}; echo two; ${untilFile("never")}`, run_in_background: true })]));
  await tab.turns(1);
  await tab.openPanel("Trajectory");
  await shows(tab.panel.locator(".span > .clip"), [expect.stringMatching(/^Model .* in · \d+ out/), expect.stringMatching(/^bash echo one/), expect.stringMatching(/^Model/)]);
  expect(Number(await tab.panel.getByRole("progressbar").getAttribute("value"))).toBeGreaterThan(0);
  await accessible(tab.page);

  await tab.openPanel("Jobs");
  await shows(tab.panel.locator(".output"), ["one"]);
  await tab.put("go");
  await shows(tab.panel.locator(".output"), ["one\ntwo"]);
  await tab.button("Stop the job").click();
  await shows(tab.panel.locator(".tag"), ["stopped"]);
  await shows(tab.panel.locator(".output"), ["one\ntwo"]);
});
