import type { GitCredential, ModelCatalog, SetGitCredential } from "../../generated/protocol";
import type { Remote } from "../transport/remote";

/** What belongs to the person or the tenant, and to no session. */
export class Settings {
  private catalog: ModelCatalog | undefined;

  constructor(private readonly remote: Remote) {}

  readonly models = async (): Promise<ModelCatalog> => (this.catalog ??= await this.remote.call("session/modelCatalog", {}));

  readonly gitCredentials = async (): Promise<GitCredential[]> => (await this.remote.call("gitCredentials/list", {})).items;

  readonly allowedHosts = async (): Promise<string[]> => (await this.remote.call("tenant/allowedHosts", {})).hosts;

  /** The tenant's providers or its default have changed. */
  forgetModels(): void {
    this.catalog = undefined;
  }

  async setGitCredential(credential: SetGitCredential): Promise<void> {
    await this.remote.call("gitCredentials/set", credential);
  }

  async removeGitCredential(url: string): Promise<void> {
    await this.remote.call("gitCredentials/remove", { url });
  }

  /** Gives the hosts as the server has spelt them. */
  async setAllowedHosts(hosts: string[]): Promise<string[]> {
    return (await this.remote.call("tenant/setAllowedHosts", { hosts })).hosts;
  }
}
