import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, inject } from "vitest";
import { newTenant } from "./browser";
import { freeAddress, Yard } from "./processes";
import { IdentityProvider } from "./provider";
import { node } from "./server";

/** An identity provider and two gateways that trust it, for the tests of one file. */
export async function company() {
  const [main, lab] = [newTenant(), newTenant()];
  const domain = `${randomUUID().slice(0, 8)}.example`;
  const rules = [
    { group: "staff", tenant: main },
    { group: "leads", tenant: main, role: "admin" },
    { domain, tenant: main },
    { group: "lab", tenant: lab },
  ];
  const urls = [`http://${await freeAddress()}`, `http://${await freeAddress()}`] as const;
  const provider = new IdentityProvider(urls.map((url) => `${url}/signed-in`));
  const yard = await Yard.make();
  beforeAll(async () => {
    await provider.start();
    const flags = [...provider.flags, "--oidc-rules", JSON.stringify(rules), "--drain-spread", "0s"];
    for (const url of urls) await node(yard, "gateway", inject("server").config, "--listen", new URL(url).host, "--public-url", url, ...flags);
  });
  afterAll(() => yard.clear().finally(() => provider.stop()));
  return { provider, urls, main, lab, domain };
}
