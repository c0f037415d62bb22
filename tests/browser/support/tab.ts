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

  constructor(readonly page: Page) {
    this.box = page.getByRole("textbox", { name: "Message" });
    this.log = page.getByRole("log");
    this.prompts = this.log.locator(".prompt .plain");
    this.replies = this.log.locator(".reply .markdown");
    this.queue = page.getByRole("region", { name: "Queue" });
    this.queued = this.queue.locator(".text");
    this.sessions = page.getByRole("navigation", { name: "Sessions" });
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
