import * as vscode from 'vscode';
import { forNotification, forPicker } from '../ui/plain-text';

const SECRET = 'keys, format 1';

/** API keys in VS Code's secret storage, each under the endpoint that it was given for. */
export class ModelKeys {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  async get(endpoint: string): Promise<string | undefined> {
    return (await this.all()).get(addressOf(endpoint));
  }

  /** Without a key, it forgets the endpoint's. */
  async set(endpoint: string, key?: string): Promise<void> {
    const keys = await this.all();
    if (key) keys.set(addressOf(endpoint), key);
    else keys.delete(addressOf(endpoint));
    await (keys.size ? this.secrets.store(SECRET, JSON.stringify([...keys])) : this.secrets.delete(SECRET));
  }

  async pickAndRemove(): Promise<void> {
    const items = [...(await this.all()).keys()].map((endpoint) => ({
      label: `$(key) ${forPicker(endpoint)}`,
      endpoint,
    }));
    if (items.length === 0) return void vscode.window.showInformationMessage('Patchjury holds no keys.');
    const picked = await vscode.window.showQuickPick(items, { title: 'Remove the key of an endpoint' });
    if (!picked) return;
    await this.set(picked.endpoint);
    void vscode.window.showInformationMessage(forNotification(`The key for ${picked.endpoint} is removed.`));
  }

  // They share one secret, because older versions of VS Code cannot list secrets.
  private async all(): Promise<Map<string, string>> {
    return new Map(JSON.parse((await this.secrets.get(SECRET)) ?? '[]') as [string, string][]);
  }
}

function addressOf(endpoint: string): string {
  if (!URL.canParse(endpoint)) return endpoint;
  const { origin, pathname } = new URL(endpoint);
  return origin + pathname.replace(/\/+$/, '');
}
