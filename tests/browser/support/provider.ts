import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { exportJWK, generateKeyPair, type JWK, type JWTPayload, SignJWT } from "jose";
import Provider from "oidc-provider";

const CLIENT_ID = "remuda";
const CLIENT_SECRET = "a secret with spaces & signs";
const HOUR = 3600;

export interface Claims {
  name?: string;
  email?: string;
  email_verified?: boolean;
  groups?: string[];
}

export async function newKey(): Promise<JWK> {
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  return { ...(await exportJWK(privateKey)), kid: randomUUID(), alg: "RS256" };
}

/** `oidc-provider`, with a sign-in page that asks only for the subject. It is on `localhost`, so to a browser it is another site. */
export class IdentityProvider {
  /** What it says of each subject. */
  readonly accounts = new Map<string, Claims>();
  key: JWK = {};
  private provider: Provider | undefined;
  private readonly server = createServer((request, response) => void this.serve(request, response));

  constructor(private readonly redirectUris: string[]) {}

  get issuer(): string {
    return `http://localhost:${(this.server.address() as AddressInfo).port}`;
  }

  /** The settings of a gateway that trusts it. */
  get flags(): string[] {
    return ["--oidc-issuer", this.issuer, "--oidc-client-id", CLIENT_ID, "--oidc-client-secret", CLIENT_SECRET];
  }

  async start(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    await this.rotate();
  }

  async stop(): Promise<void> {
    this.server.closeAllConnections();
    await once(this.server.close(), "close");
  }

  /** From now on it signs with a new key, and publishes no other. */
  async rotate(): Promise<void> {
    this.key = await newKey();
    this.provider = new Provider(this.issuer, {
      clients: [{ client_id: CLIENT_ID, client_secret: CLIENT_SECRET, redirect_uris: this.redirectUris }],
      jwks: { keys: [this.key] },
      cookies: { keys: ["test"] },
      claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, Session: HOUR },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...this.accounts.get(sub) }) }),
      loadExistingGrant: async ({ oidc: { provider, session } }) => {
        const grant = new provider.Grant({ clientId: CLIENT_ID, accountId: session?.accountId });
        grant.addOIDCScope("openid email profile groups");
        await grant.save();
        return grant;
      },
    });
  }

  /** The claims of a good bearer token, with these changes. */
  payload(claims: JWTPayload): JWTPayload {
    return { iss: this.issuer, aud: CLIENT_ID, exp: Math.floor(Date.now() / 1000) + HOUR, ...claims };
  }

  token(claims: JWTPayload, key = this.key): Promise<string> {
    return new SignJWT(this.payload(claims)).setProtectedHeader({ alg: "RS256", kid: key.kid }).sign(key);
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url ?? "", this.issuer);
    const accountId = searchParams.get("subject");
    if (!pathname.startsWith("/interaction/")) await this.provider?.callback()(request, response);
    else if (searchParams.has("decline")) await this.provider?.interactionFinished(request, response, { error: "access_denied" });
    else if (accountId !== null) await this.provider?.interactionFinished(request, response, { login: { accountId } });
    else response.writeHead(200, { "content-type": "text/html" }).end("<form><input name=subject aria-label=Subject><button>Continue</button><button name=decline>Decline</button></form>");
  }
}
