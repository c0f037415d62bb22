import { expect, test } from "vitest";
import { call, signIn } from "./support/browser";
import { Gate, script } from "./support/script";
import { shows, type Tab } from "./support/tab";

const below = (tab: Tab) => tab.log.evaluate((log) => log.scrollHeight - log.clientHeight - log.scrollTop);

test("the transcript follows a reply, and an older page arrives without moving what is read", async () => {
  const [tab, gate, turns] = [await signIn(), new Gate(), 40];
  const { sessionId } = await call<{ sessionId: string }>(tab, "session/create", {});
  for (let turn = 0; turn < turns; turn++) {
    const content = [{ type: "text", text: script([{ say: `reply ${turn}` }]) }];
    await call(tab, "session/prompt", { sessionId, requestId: `r${turn}`, mode: "queue", content });
  }
  await tab.sessions.getByRole("link").click();
  await tab.replies.getByText(`reply ${turns - 1}`).waitFor();
  await tab.page.reload();

  await tab.send(script([{ words: 600, perSecond: 600 }, gate.act, { say: "\n\nmore".repeat(30) }, { say: " the end" }]));
  await tab.replies.getByText("w599").waitFor();
  await expect.poll(() => below(tab)).toBeLessThan(2);
  expect(await tab.prompts.count()).toBeLessThan(turns);

  const reading = await tab.prompts.first().elementHandle();
  const top = await tab.log.evaluate((log, row) => ((log.scrollTop = 0), row.getBoundingClientRect().top), reading);
  await gate.open();
  await shows(tab.replies.first(), ["reply 0"]);
  await tab.replies.getByText("the end").waitFor();
  expect(Math.abs(((await reading.boundingBox())?.y ?? NaN) - top)).toBeLessThan(2);

  await tab.button("Jump to the latest").click();
  await expect.poll(() => below(tab)).toBeLessThan(2);
});
