import * as vscode from 'vscode';
import { ModelStatusRequest, OpenModelRequest, type ModelSpec } from '../../server/protocol';
import type { ModelKeys } from './model-keys';
import { withProgress } from '../ui/progress';
import type { ServerConnection } from '../server-connection';
import { VIEW_ID } from '../case/case-model';

export const ROLES = ['generator', 'locator', 'judge', 'prober'] as const;
export type Role = (typeof ROLES)[number];

export const HOSTED = { anthropic: 'https://api.anthropic.com', openai: 'https://api.openai.com/v1' };

/** Reads the user's own value. The scope already keeps out a workspace's, and this does not rest on it. */
export function userSetting(name: string): unknown {
  const values = vscode.workspace.getConfiguration('patchjury').inspect(name);
  return values?.globalValue ?? values?.defaultValue;
}

export async function setUserSetting(name: string, value: unknown): Promise<void> {
  await vscode.workspace.getConfiguration('patchjury').update(name, value, vscode.ConfigurationTarget.Global);
}

/** The user's choice of models, and what it takes to use them. */
export class ModelSettings {
  constructor(
    readonly server: ServerConnection,
    readonly keys: ModelKeys,
  ) {}

  names(role: Role): string[] {
    const values: unknown[] = [userSetting(`models.${role}`)].flat();
    return values.flatMap((name) => (typeof name === 'string' && name.trim()) || []);
  }

  assign(role: Role, names: readonly string[]): Promise<void> {
    return setUserSetting(`models.${role}`, role === 'generator' && names.length ? names : names[0]);
  }

  /** Undefined if the user declines a download. */
  async specs(role: Role): Promise<ModelSpec[] | undefined> {
    const specs: ModelSpec[] = [];
    for (const name of this.names(role)) {
      if (!(await this.isHere(name))) return undefined;
      specs.push(await this.specOf(name));
    }
    return specs;
  }

  /** A stored key travels with its own endpoint, so that nothing in the environment can send it elsewhere. */
  async specOf(name: string): Promise<ModelSpec> {
    const contextTokens = Number(userSetting('models.contextTokens')) || undefined;
    const [, model = name, own] = /^((?:openai|ollama|anthropic):.*?)@(https?:\/\/.*)$/i.exec(name) ?? [];
    const endpoint = own ?? Object.entries(HOSTED).find(([provider]) => name.startsWith(`${provider}:`))?.[1];
    const apiKey = endpoint && (await this.keys.get(endpoint));
    return apiKey ? { model, endpoint, apiKey, contextTokens } : { model: name, contextTokens };
  }

  /** Offers to download a model that runs in process. False if the user declines. */
  async isHere(model: string): Promise<boolean> {
    if (!model.startsWith('local:')) return true;
    const status = await withProgress(
      { title: 'Looking up the model', viewId: VIEW_ID },
      new vscode.CancellationTokenSource(),
      (control) => this.server.request(ModelStatusRequest, { model: { model } }, control),
    );
    if (!status || status.ready) return true;
    const { bytesToDownload: bytes, folder } = status;
    const size = bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
    const question = `Download ${model.slice('local:'.length)} (${size})?`;
    const detail = `It comes from the Hugging Face hub, and is kept in ${folder}. Your code and the issue stay on this machine.`;
    if (!(await vscode.window.showInformationMessage(question, { modal: true, detail }, 'Download'))) return false;
    await withProgress(
      { title: 'Getting the model', viewId: VIEW_ID },
      new vscode.CancellationTokenSource(),
      (control) => this.server.request(OpenModelRequest, { model: { model, download: true } }, control),
    );
    return true;
  }
}
