import type { GitCredential, ModelCatalog, ModelRef, SetGitCredential } from "../../generated/protocol";
import type { Remote } from "../transport/remote";

export const modelKey = ({ provider, model }: ModelRef) => JSON.stringify({ provider, model });

/** What each model is called, by its key. */
export function modelNames({ groups }: ModelCatalog): Map<string, string> {
  return new Map(groups.flatMap((group) => group.models.map(({ id, name }) => [modelKey({ provider: group.id, model: id }), groups.length > 1 ? `${name} · ${group.name}` : name])));
}

/** What belongs to the person or the tenant, and to no session. */
export class Settings {
  private catalog: ModelCatalog | undefined;

  constructor(private readonly remote: Remote) {}

  /** Asks again if it lacks the model with the key `wanted`, which may have been added since. */
  readonly models = async (wanted?: string): Promise<ModelCatalog> => {
    if (wanted && this.catalog && !modelNames(this.catalog).has(wanted)) this.forgetModels();
    return (this.catalog ??= await this.remote.call("session/modelCatalog", {}));
  };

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
