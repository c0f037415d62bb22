import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Client } from "./runtime/client";
import { registerBuiltInProviders } from "./runtime/model/providers";
import { Shelf } from "./runtime/shelf";
import { browserNetwork } from "./runtime/transport/network";
import { App } from "./ui/App";
import { registerBuiltInRenderers } from "./ui/nodes";
import { loadPreferences } from "./ui/preferences";
import { registry, resources } from "./ui/slots";
import "./ui/styles/index.css";

const shelf = new Shelf(() => localStorage);
loadPreferences(shelf.within("preferences"));
registerBuiltInRenderers();
registerBuiltInProviders(resources);

const client = new Client(browserNetwork, registry, shelf);
client.connect();
// A socket can look open long after its network has gone.
for (const change of ["online", "offline"]) addEventListener(change, () => client.connect());
// The sign-in link may have been opened in another tab.
addEventListener("focus", () => {
  if (client.access.get().phase === "signed-out") client.connect();
});

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App client={client} />
  </StrictMode>,
);
