import type { Locator, Page } from "playwright-core";
import { afterAll, beforeAll } from "vitest";
import { visit } from "../../browser/support/browser";
import type { Api } from "./api";
import { Dsh } from "./dsh";
import { proxy } from "./proxy";

let dsh: Dsh;
let assets: Api;

beforeAll(async () => {
  dsh = await Dsh.make();
  assets = await dsh.start();
});

afterAll(() => dsh.clear());

/** dsh's page, in the words of a person who uses it. */
export class DshPage {
  readonly box: Locator;
  readonly replies: Locator;
  readonly queued: Locator;

  private constructor(readonly page: Page) {
    this.box = page.getByRole("textbox", { name: /@ files or sessions|steers all queued/ });
    this.replies = page.getByRole("paragraph").and(page.locator(":not([contenteditable] *)"));
    this.queued = page.getByRole("listitem").filter({ has: this.button("Remove queued message") });
  }

  /** The page that the real dsh serves, with this gateway behind it. */
  static async open(gateway: Api): Promise<DshPage> {
    const opened = new DshPage((await visit(await proxy(assets, gateway))).page);
    await opened.button("Access mode").waitFor();
    return opened;
  }

  button(name: string | RegExp, within: Page | Locator = this.page): Locator {
    return within.getByRole("button", { name });
  }

  /** Scripts hold the words of their replies, so only a whole text tells the two apart. */
  text(text: string): Locator {
    return this.page.getByText(text, { exact: true });
  }

  async send(text: string): Promise<void> {
    await this.box.fill(text);
    await this.button(/^(Send|Queue) message/).click();
  }

  /** Waits until so many turns have ended. */
  async turns(count: number): Promise<void> {
    await this.button("Branch into a new conversation").nth(count - 1).waitFor({ state: "attached" });
  }
}
