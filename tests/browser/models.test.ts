import { inject, test } from "vitest";
import { call, signIn } from "./support/browser";
import { script } from "./support/script";
import { shows, type Tab } from "./support/tab";

const picker = ({ page }: Tab) => page.getByRole("combobox", { name: "Model" });
const chosen = (tab: Tab) => picker(tab).locator("option:checked");

test("a session starts with the chosen model, and a switch reaches the other tab and the next turn", async () => {
  const first = await signIn();
  await picker(first).selectOption("scripted-small");
  await first.begin(script([{ say: "One." }]));
  await first.turns(1);
  const second = await first.twin();
  await shows(chosen(second), ["scripted-small"]);
  await first.openPanel("Trajectory");
  await first.panel.getByText(/of 50K tokens/).waitFor();

  await picker(second).selectOption("scripted");
  await shows(chosen(first), ["scripted"]);
  await first.log.getByText("ann chose the model scripted.").waitFor();
  await first.send(script([{ say: "Two." }]));
  await shows(second.replies, ["One.", "Two."]);
  await first.panel.getByText(/of 200K tokens/).waitFor();
});

test("the picker learns of a model that is newer than the page, and goes back to the last one used when that is gone", async () => {
  const tab = await signIn();
  await picker(tab).selectOption("scripted-small");
  await tab.begin(script([{ say: "One." }]));
  await tab.turns(1);
  await call(tab, "tenant/setProvider", { name: "own", api: "openai", url: inject("server").outsideUrl, models: [{ id: "new" }] });
  await call(tab, "session/selectModel", { sessionId: tab.sessionId, provider: "own", model: "new" });
  await shows(chosen(tab), ["new · own"]);
  await call(tab, "tenant/removeProvider", { name: "own" });
  await tab.page.reload();
  await shows(chosen(tab), ["scripted-small"]);
});
