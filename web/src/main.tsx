import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Client, SIGNED_IN_KEY } from "./runtime/client";
import { registerBuiltInProviders } from "./runtime/model/providers";
import { Shelf } from "./runtime/shelf";
import { browserNetwork } from "./runtime/transport/network";
import { App } from "./ui/App";
import { registerBuiltInRenderers } from "./ui/nodes";
import { loadPreferences } from "./ui/preferences";
import { startAfresh } from "./ui/route";
import { registry, resources } from "./ui/slots";
import "./ui/styles/index.css";

const shelf = new Shelf(() => localStorage);
loadPreferences(shelf.within("preferences"));
registerBuiltInRenderers();
registerBuiltInProviders(resources);

const client = new Client(browserNetwork, registry, shelf);
client.access.subscribe(() => {
  const access = client.access.get();
  if (access.phase === "replaced") startAfresh(access.keepSession);
});
client.connect();
// A socket can look open long after its network has gone.
for (const change of ["online", "offline"]) addEventListener(change, () => client.connect());
// All tabs have one cookie, and any of them may change it.
addEventListener("focus", () => void client.identify());
addEventListener("storage", ({ key }) => {
  if (key?.endsWith(`/${SIGNED_IN_KEY}`)) void client.identify();
});

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App client={client} />
  </StrictMode>,
);
