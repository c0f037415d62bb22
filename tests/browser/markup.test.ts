import { expect, test } from "vitest";
import { call, signIn } from "./support/browser";
import { script, untilFile, use } from "./support/script";
import { shows } from "./support/tab";

/** It holds no slash or quote, so that it can be a file's name and a shell's word too. */
const mark = (field: string) => `<img src=${field} onerror=alert(1)>`;

test("markup in every text field stays text", async () => {
  const tab = await signIn();
  const { page } = tab;
  const seen = async (...fields: string[]) => {
    for (const field of fields) await page.getByText(mark(field)).filter({ visible: true, hasNotText: "script:" }).first().waitFor();
    expect(await page.locator("img:not(.logo), [onerror]").count()).toBe(0);
  };
  const question = { id: "q", header: mark("header"), question: mark("question"), options: [{ label: mark("label"), description: mark("option") }] };

  await page.locator(".composer input[type=file]").setInputFiles({ name: mark("attachment"), mimeType: "text/html", buffer: Buffer.from("") });
  await seen("attachment");
  await tab.begin(
    script(
      [{ think: mark("reasoning") }, { say: `a ${mark("reply")}\n\n| ${mark("cell")} |\n|---|\n\n\`\`\`html\n${mark("code")}\n\`\`\`` }, use("todo_write", { todos: [{ content: mark("todo"), status: "pending" }] })],
      [use("write", { file_path: mark("path"), content: mark("content") }), use("subagent", { description: mark("subagent"), prompt: script([{ say: mark("report") }]) })],
      [use("bash", { command: `echo '${mark("command")}' | sed s/command/output/; ${untilFile("never")}`, description: mark("description"), run_in_background: true })],
      [use("ask_user_question", { questions: [question] })],
      [use("bash", { command: `: '${mark("approval")}'` })],
      [{ fail: 400, message: mark("error") }],
    ),
  );
  await call(tab, "session/rename", { sessionId: tab.sessionId, title: mark("title") });
  await seen("header", "question", "label", "option");
  await tab.send(mark("queued"));
  await seen("queued");
  await tab.button("Remove", tab.queue).click();
  await page.getByRole("combobox", { name: "Permission" }).selectOption("Ask first");
  await tab.log.getByText("set the permission").waitFor();
  await page.getByRole("textbox", { name: "Your own answer" }).fill(mark("answer"));
  await tab.button("Answer").click();
  await shows(tab.approval.locator(".command"), [`: '${mark("approval")}'`]);
  await seen();
  await tab.button("Reject").click();
  await tab.turns(1);
  await call(tab, "session/emit", { sessionId: tab.sessionId, type: "x-review/start", data: { reviewId: "r", title: mark("plugin") } });
  await call(tab, "session/emit", { sessionId: tab.sessionId, type: "x-other", data: { text: mark("event") } });
  await tab.log.getByText("x-other").waitFor();
  await tab.log.getByRole("region", { name: /^Review:/ }).waitFor();
  for (const summary of await page.locator("details:not([open]) > summary").elementHandles()) await summary.click();
  await seen("title", "attachment", "reasoning", "reply", "cell", "code", "todo", "path", "content", "subagent", "report", "command", "description", "answer", "error", "plugin", "event");

  for (const [name, field] of [["Changes", "content"], ["Files", "path"], ["Jobs", "output"], ["Subagents", "subagent"], ["Trajectory", "command"]] as const) {
    await tab.openPanel(name);
    await tab.panel.getByText(mark(field)).first().waitFor();
    await seen();
  }
  await page.getByRole("searchbox").fill("onerror");
  await tab.sessions.locator("mark").first().waitFor();
  await seen("title");
});
