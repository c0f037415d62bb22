import { join } from "node:path";
import { inject, test } from "vitest";
import { ownYard, signIn } from "./support/browser";
import { freeAddress } from "./support/processes";
import { Gate, script, words } from "./support/script";
import { modelFlags, node, up } from "./support/server";
import { shows } from "./support/tab";

test("a gateway is killed in mid-reply, and the tab catches up and sends what was typed meanwhile", async () => {
  const [yard, { config }, listen] = [await ownYard(), inject("server"), await freeAddress()];
  const url = `http://${listen}`;
  const gateway = () => node(yard, "gateway", config, "--listen", listen, "--public-url", url);
  const doomed = await gateway();
  const [tab, away, back] = [await signIn({}, { config, url }), new Gate(), new Gate()];
  await tab.begin(script([{ say: "Before. " }, away.act, { words: 50 }, back.act, { say: "end" }]));
  await shows(tab.replies, ["Before."]);

  await doomed.process.stop("SIGKILL");
  await tab.page.getByText("Offline.").waitFor();
  await away.open();
  await tab.send(script([{ say: "Next." }]));
  await gateway();
  await shows(tab.replies, [`Before. ${words(50)}`]);
  await back.open();
  await shows(tab.replies, [`Before. ${words(50)} end`, "Next."]);
  await shows(tab.page.getByText("Offline."), []);
});

test("a host is killed in mid-reply, and the reply is written once, after a quiet note", async () => {
  // A cluster of its own, so that no other test's session lands on the dead host.
  const [yard, model] = [await ownYard(), modelFlags(inject("server").modelUrl)];
  const site = await up(yard, ...model);
  const doomed = await node(yard, "host", site.config, "--data", join(yard.directory, "host"), "--listen", "127.0.0.1:0", ...model);
  const [tab, gate] = [await signIn({}, site), new Gate()];
  const owns = async () => /^remuda_turns_running [1-9]/m.test(await (await fetch(`http://${doomed.ops}/metrics`)).text());
  do {
    await tab.page.getByRole("link", { name: "New session" }).click();
    await tab.page.getByRole("heading", { name: "What shall we work on?" }).waitFor();
    await tab.begin(script([{ say: "Half" }, gate.act, { say: " and whole." }]));
    await shows(tab.replies, ["Half"]);
  } while (!(await owns()));

  await doomed.process.stop("SIGKILL");
  await tab.log.getByText("Another server took over this turn.").waitFor({ timeout: 45_000 });
  await shows(tab.replies, ["Half"]);
  await gate.open();
  await tab.turns(1);
  await shows(tab.replies, ["Half and whole."]);
  await shows(tab.page.locator(".danger, .banner"), []);
});
