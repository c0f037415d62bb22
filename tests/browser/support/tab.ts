import { readFile } from "node:fs/promises";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";

/** The page, in the words of a person who uses it. */
export class Tab {
  readonly box: Locator;
  readonly log: Locator;
  readonly prompts: Locator;
  readonly replies: Locator;
  readonly queue: Locator;
  readonly queued: Locator;
  readonly sessions: Locator;
  readonly cards: Locator;
  readonly approval: Locator;
  readonly panel: Locator;
  readonly dialog: Locator;
  readonly heading: Locator;

  constructor(readonly page: Page) {
    this.box = page.getByRole("textbox", { name: "Message" });
    this.log = page.getByRole("log");
    this.prompts = this.log.locator(".prompt .plain");
    this.replies = this.log.locator(".reply .markdown");
    this.queue = page.getByRole("region", { name: "Queue" });
    this.queued = this.queue.locator(".text");
    this.sessions = page.getByRole("navigation", { name: "Sessions" });
    this.cards = this.log.locator(".tool");
    this.approval = page.getByRole("region", { name: "Approval" });
    this.panel = page.getByRole("tabpanel");
    this.dialog = page.getByRole("dialog");
    this.heading = page.getByRole("heading", { level: 1 });
  }

  get sessionId(): string {
    return /#\/s\/([^/]+)/.exec(this.page.url())?.[1] ?? "";
  }

  async openPanel(name: string): Promise<void> {
    if (!(await this.panel.isVisible())) await this.button("Session details").click();
    await this.page.getByRole("tab", { name }).click();
  }

  async openSettings(screen: string): Promise<void> {
    await this.page.getByRole("link", { name: "Settings" }).click();
    const link = this.page.getByRole("navigation", { name: "Settings" }).getByRole("link", { name: screen, exact: true });
    await link.click();
    await link.and(this.page.locator("[aria-current]")).waitFor();
  }

  region(name: string): Locator {
    return this.page.getByRole("region", { name, exact: true });
  }

  /** Opens the menu behind this button, and picks an item. */
  async pick(menu: string, item: string): Promise<void> {
    await this.button(menu).click();
    await this.page.getByRole("menuitem", { name: item }).click();
  }

  /** All that the page keeps in the browser. */
  stored(): Promise<string> {
    return this.page.evaluate(() => JSON.stringify(localStorage));
  }

  /** Puts a file into the workspace, without the page. */
  async put(path: string, data = ""): Promise<void> {
    const { origin } = new URL(this.page.url());
    const response = await this.page.request.put(`${origin}/api/workspace.file`, { params: { sessionId: this.sessionId, path }, data, headers: { origin } });
    expect(response.ok()).toBe(true);
  }

  /** Clicks a link, and gives the text of the file that it downloads. */
  async download(link: Locator): Promise<string> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), link.click()]);
    return readFile(await download.path(), "utf8");
  }

  /** Waits until so many turns have ended. */
  async turns(count: number): Promise<void> {
    await this.button("Fork from here").nth(count - 1).waitFor();
  }

  button(name: string, within: Page | Locator = this.page): Locator {
    return within.getByRole("button", { name, exact: true });
  }

  async send(text: string, key = "Enter"): Promise<void> {
    await this.box.fill(text);
    await this.box.press(key);
  }

  /** Sends the first prompt from the start page, and waits for its session. */
  async begin(text: string): Promise<void> {
    await this.send(text);
    await this.prompts.first().waitFor();
    await this.page.locator('[aria-label="Unsent prompts"]').waitFor({ state: "detached" });
  }

  /** Another tab of the same browser, at the same address. */
  async twin(): Promise<Tab> {
    const page = await this.page.context().newPage();
    await page.goto(this.page.url());
    return new Tab(page);
  }

  async idle(): Promise<void> {
    await this.button("Send").waitFor();
  }
}

/** Waits until the elements hold exactly these texts. */
export async function shows(elements: Locator, expected: unknown[]): Promise<void> {
  await expect.poll(async () => (await elements.allTextContents()).map((text) => text.trim())).toEqual(expected);
}
