import { UnsecuredJWT } from "jose";
import { expect, inject, test } from "vitest";
import type { Me, RemoteError } from "../../web/src/generated/protocol";
import { accessible } from "./support/axe";
import { admin, call, visit } from "./support/browser";
import { company } from "./support/company";
import { type Claims, newKey } from "./support/provider";
import { script } from "./support/script";
import { shows, type Tab } from "./support/tab";

const { provider, urls, main, lab, domain } = await company();
const [url, otherUrl] = urls;
const NO_ACCESS = "This account has no access";
const STALE = "This sign-in is too old, or began in another browser";

const verified = (name: string): Claims => ({ name, email: `${name.toLowerCase()}@${domain}`, email_verified: true });
const me = (tab: Tab) => call<Me>(tab, "user/me", {});
const cookies = async ({ page }: Tab) => (await page.context().cookies(url)).filter(({ name }) => name.startsWith("remuda-"));

/** From the provider's page to wherever the gateway leads. */
async function authenticate(tab: Tab, subject: string): Promise<Tab> {
  await tab.page.getByLabel("Subject").fill(subject);
  await tab.button("Continue").click();
  await tab.page.waitForURL(({ hostname }) => hostname === "127.0.0.1");
  return tab;
}

async function arrive(subject: string, claims: Claims, at = url): Promise<Tab> {
  provider.accounts.set(subject, claims);
  return authenticate(await visit(`${at}/sign-in`), subject);
}

/** Who a bearer token is, or why it is refused. */
async function bearer(token: string, headers: Record<string, string> = {}): Promise<string> {
  const body = JSON.stringify({ type: "client-request", rpcId: "1", method: "user/me", payload: { args: {} } });
  const response = await fetch(`${url}/api/user/me`, { method: "POST", body, headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers } });
  const { result, error } = (await response.json()) as { result?: { value?: Me; error?: RemoteError }; error?: RemoteError };
  return result?.value ? `${result.value.user.name} in ${result.value.tenant}` : `${response.status} ${(error ?? result?.error)?.message ?? ""}`;
}

test("a session's link leads through the provider, and two people on two gateways see each other", async () => {
  const name = "<img src=x>Bea";
  const owner = await arrive("olga", verified("Olga"));
  await owner.begin(script([{ say: "Hello." }]));
  await call(owner, "session/share", { sessionId: owner.sessionId, subject: { kind: "tenant" }, role: "prompter" });

  provider.accounts.set("bea", { ...verified("Bea"), name });
  const guest = await visit(`${otherUrl}/#/s/${owner.sessionId}`);
  await guest.button("Sign in").waitFor();
  await accessible(guest.page);
  await guest.page.keyboard.press("Enter");
  await authenticate(guest, "bea");
  await guest.send(script([{ say: "Welcome." }]));
  for (const tab of [owner, guest]) {
    await shows(tab.replies, ["Hello.", "Welcome."]);
    await shows(tab.log.locator(".prompt strong"), ["Olga", name]);
    await tab.page.getByRole("img", { name: /^Here now: (?=.*Olga)(?=.*<img src=x>Bea)/ }).waitFor();
  }
  await guest.page.close();
  await shows(owner.page.locator(".people"), []);
});

test("a link to a session in the person's other tenant switches to that", async () => {
  const owner = await arrive("lars", { name: "Lars", groups: ["lab"] });
  await owner.begin(script([{ say: "From the lab." }]));
  await call(owner, "session/share", { sessionId: owner.sessionId, subject: { kind: "tenant" }, role: "viewer" });
  const guest = await arrive("bo", { name: "Bo", groups: ["staff", "lab"] });
  await shows(guest.page.locator(".who span"), [main]);
  await guest.page.goto(`${url}/#/s/no-such-session`);
  await shows(guest.heading, ["Session not found"]);
  await guest.page.goto(owner.page.url());
  await guest.replies.getByText("From the lab.").waitFor();
  await shows(guest.page.locator(".who span"), [lab]);
});

test("an identity with no email and 300 groups signs in with a small cookie, and gets no link for another device", async () => {
  const groups = [...Array.from({ length: 299 }, (_, index) => `cn=department-${index},ou=groups,dc=example`), "leads"];
  const tab = await arrive("no-email", { groups });
  expect(await me(tab)).toMatchObject({ user: { name: "no-email", email: "" }, tenant: main, role: "admin" });
  expect((await cookies(tab)).map(({ value, httpOnly, sameSite }) => [value.length < 500, httpOnly, sameSite])).toEqual([[true, true, "Strict"]]);
  await tab.openSettings("Account");
  await tab.button("Link for another device").click();
  await shows(tab.page.getByRole("alert"), [expect.stringContaining("through the identity provider")]);
});

test("an email in other letter case is the same person, and an unverified one links to nobody", async () => {
  const known = await visit(await admin("link", inject("server"), main, "member", `cas@${domain}`));
  const { id } = (await me(known)).user;
  const impostor = await arrive("impostor", { email: `cas@${domain}`, email_verified: false, groups: ["staff"] });
  const { user } = await me(impostor);
  expect([user.id === id, user.email]).toEqual([false, ""]);
  const same = await arrive("cas", { email: `CAS@${domain.toUpperCase()}`, email_verified: true });
  expect((await me(same)).user).toMatchObject({ id, email: `cas@${domain}` });
});

test("an identity that no rule admits gets no access, and one whose group goes loses what it had", async () => {
  const stranger = await arrive("stranger", { email: `stranger@${domain}`, email_verified: false, groups: ["visitors"] });
  await shows(stranger.heading, [NO_ACCESS]);
  expect(await cookies(stranger)).toEqual([]);

  const before = await arrive("gil", { groups: ["staff"] });
  await before.begin(script([{ say: "Mine." }]));
  await shows((await arrive("gil", { groups: [] })).heading, [NO_ACCESS]);
  await shows(before.heading, ["You are signed out"]);
});

test("a rule does not readmit somebody whom an admin has removed", async () => {
  const [lead, leaver] = [await arrive("lead", { groups: ["leads"] }), await arrive("rex", verified("Rex"), otherUrl)];
  await leaver.box.waitFor();
  await call(lead, "tenant/removeMember", { userId: (await me(leaver)).user.id });
  // The provider still knows the browser, and asks nothing.
  await leaver.button("Sign in").click();
  await leaver.page.getByRole("heading", { name: NO_ACCESS }).waitFor();
  expect(await bearer(await provider.token({ sub: "rex", ...verified("Rex") }))).toMatch(/^403 an admin has removed/);
});

test("a callback works once, in the browser that began it, and not after a refusal", async () => {
  provider.accounts.set("carl", verified("Carl"));
  const tab = await visit(`${url}/sign-in`);
  const [flow, request] = [await cookies(tab), tab.page.waitForRequest(/\/signed-in\?/)];
  await authenticate(tab, "carl");
  const callback = (await request).url();

  const foreign = await visit(callback);
  await shows(foreign.heading, [STALE]);
  // Even with the flow's cookie, the code is spent.
  await foreign.page.context().addCookies(flow);
  await foreign.page.goto(callback);
  await shows(foreign.heading, ["The sign-in could not be completed"]);
  await tab.page.goto(callback);
  await shows(tab.heading, [STALE]);

  await foreign.page.getByRole("link", { name: "Sign in again" }).click();
  await foreign.button("Decline").click();
  await foreign.page.getByRole("heading", { name: "The identity provider did not sign you in" }).waitFor();
  expect(await cookies(foreign)).toEqual([]);
});

test("a bearer token needs the provider's signature, issuer and audience, and a rule", async () => {
  const robot = { sub: "robot", groups: ["staff", "lab"] };
  const good = await provider.token(robot);
  const refused = (reason: string) => `401 the token is refused: ${reason}`;
  expect({
    good: await bearer(good),
    chosen: await bearer(good, { "Remuda-Tenant": lab.toUpperCase() }),
    unadmitted: await bearer(await provider.token({ sub: "robot", groups: ["staff"] }), { "Remuda-Tenant": lab }),
    expired: await bearer(await provider.token({ ...robot, exp: Math.floor(Date.now() / 1000) - 1 })),
    forged: await bearer(await provider.token(robot, { ...(await newKey()), kid: provider.key.kid })),
    unsigned: await bearer(new UnsecuredJWT(provider.payload(robot)).encode()),
    audience: await bearer(await provider.token({ ...robot, aud: "another-service" })),
    issuer: await bearer(await provider.token({ ...robot, iss: "https://another.example" })),
  }).toEqual({
    good: `robot in ${main}`,
    chosen: `robot in ${lab}`,
    unadmitted: "403 no sign-in rule admits this token",
    expired: refused("it has expired"),
    forged: refused("the provider did not sign it"),
    unsigned: refused("it is not a signed JWT"),
    audience: refused("it is for another audience"),
    issuer: refused("it is from another issuer"),
  });
});

test("after the provider has rotated its key, people sign in and the old key's tokens are refused", async () => {
  const robot = { sub: "robot", groups: ["staff"] };
  const old = await provider.token(robot);
  expect(await bearer(old)).toBe(`robot in ${main}`);
  await provider.rotate();
  expect((await me(await arrive("rita", verified("Rita")))).user.name).toBe("Rita");
  expect([await bearer(await provider.token(robot)), await bearer(old)]).toEqual([`robot in ${main}`, expect.stringMatching(/^401/)]);
});
