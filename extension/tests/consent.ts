import * as vscode from 'vscode';
import type { TrialAdvice, TrialOptions } from '../../server/protocol';
import { forPicker } from '../ui/plain-text';

export const RUN = 'Run';
const [UNCONFINED, OPTIONS] = ['Run Without a Sandbox', 'Options…'];

/** A line of the list of options. `change` asks for its new value. */
export interface Choice<Options> extends vscode.QuickPickItem {
  change: () => Promise<Partial<Options>>;
}

/** What is particular to one reason for running the candidates' code. */
export interface Purpose<Options> {
  title: string;
  question: string;
  detailOf(options: Options): string;
  canRun(options: Options): boolean;
  ownChoices(options: Options): Choice<Options>[];
}

/** Tests and probes share their options, which VS Code keeps outside the workspace. */
export function optionsKey(root: string): string {
  return `trial ${root}`;
}

/** `what` is a plural, such as "Tests". */
export function requireTrust(what: string): boolean {
  if (vscode.workspace.isTrusted) return true;
  const message = `${what} run the workspace's code and the candidates', so they need a trusted workspace.`;
  void vscode.window
    .showWarningMessage(message, 'Manage Workspace Trust')
    .then((choice) => choice && vscode.commands.executeCommand('workbench.trust.manage'));
  return false;
}

/** The options that the user has agreed to, or undefined if they cancel. */
export async function withConsent<Options extends TrialOptions>(
  first: Options,
  advice: TrialAdvice,
  purpose: Purpose<Options>,
): Promise<Options | undefined> {
  for (let options = first; ; options = await changeOptions(options, purpose)) {
    const lacksSandbox = !options.wrapper && (options.sandbox === false || !advice.sandbox.name);
    const actions = purpose.canRun(options) ? [lacksSandbox ? UNCONFINED : RUN, OPTIONS] : [OPTIONS];
    const detail = purpose.detailOf(options);
    const picked = await vscode.window.showWarningMessage(purpose.question, { modal: true, detail }, ...actions);
    if (picked === UNCONFINED) return { ...options, sandbox: false };
    if (picked !== OPTIONS) return picked === RUN ? options : undefined;
  }
}

export function choice<Options>(
  label: string,
  value: string | undefined,
  change: Choice<Options>['change'],
): Choice<Options> {
  return { label, description: forPicker(value || 'none'), change };
}

async function changeOptions<Options extends TrialOptions>(
  options: Options,
  purpose: Purpose<Options>,
): Promise<Options> {
  const { title } = purpose;
  const text = (name: 'setup' | 'wrapper', prompt: string) => async (): Promise<TrialOptions> => ({
    [name]: ((await askForText(title, prompt, options[name])) ?? options[name]) || undefined,
  });
  const { setup, sandbox, wrapper, allowNetwork, allowRead, serial, timeoutSeconds } = options;
  const shared: Choice<TrialOptions>[] = [
    choice('Setup command', setup, text('setup', 'Runs first in each checkout, to build or to install')),
    choice('Allow the network', allowNetwork ? 'on' : 'off', () => Promise.resolve({ allowNetwork: !allowNetwork })),
    choice('Allow reading', allowRead?.join(', '), async () => ({ allowRead: await askForPaths(title, allowRead) })),
    choice('Sandbox', sandbox === false ? 'off' : 'on', () => Promise.resolve({ sandbox: sandbox === false })),
    choice('Wrapper', wrapper, text('wrapper', 'Put in front of every command, in place of the sandbox')),
    choice('One run at a time', serial ? 'on' : 'off', () => Promise.resolve({ serial: !serial })),
    choice('Time limit', timeoutSeconds ? `${timeoutSeconds} s` : 'default', async () => ({
      timeoutSeconds: await askForSeconds(title, 'Seconds for each run', timeoutSeconds),
    })),
  ];
  const picked = await vscode.window.showQuickPick([...purpose.ownChoices(options), ...shared], {
    title: `${title}: options`,
    ignoreFocusOut: true,
  });
  return { ...options, ...(await picked?.change()) };
}

export async function askForText(title: string, prompt: string, value?: string): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title, prompt, value, ignoreFocusOut: true }))?.trim();
}

async function askForPaths(title: string, current: string[] | undefined): Promise<string[] | undefined> {
  const prompt = 'Files and folders that the code may read, with semicolons between';
  const typed = await askForText(title, prompt, current?.join('; '));
  return typed === undefined ? current : typed.split(/\s*;\s*/).filter(Boolean);
}

export async function askForSeconds(title: string, what: string, current?: number): Promise<number | undefined> {
  const typed = await vscode.window.showInputBox({
    title,
    prompt: `${what}. Leave it empty for the default.`,
    value: current?.toString(),
    validateInput: (value) =>
      /^([1-9]\d{0,5})?$/.test(value.trim()) ? undefined : 'A whole number of seconds, please.',
  });
  return typed === undefined ? current : Number(typed) || undefined;
}
