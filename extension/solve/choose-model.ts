import * as vscode from 'vscode';
import { AgentsRequest, CheckModelRequest } from '../../server/protocol';
import { VIEW_ID } from '../case/case-model';
import { PROVIDERS, type ProviderChoice } from './model-providers';
import { ROLES, setUserSetting, userSetting, type ModelSettings, type Role } from './model-settings';
import { inEditorWords } from './model-words';
import { forNotification, forPicker, messageOf } from '../ui/plain-text';
import { isCancellation, withProgress } from '../ui/progress';

const PURPOSES: Record<Role, string> = {
  generator: 'write candidates',
  locator: 'locate the issue',
  judge: 'judge candidates',
  prober: 'write probes',
};
const ONE_SHOT = 'Use One-Shot Mode';

/** Shows each role with its model, and changes one. */
export async function chooseModel(models: ModelSettings): Promise<void> {
  const shown = (role: Role): string => forPicker(models.names(role).join(', ')) || 'none';
  const choosing =
    (role: Role, isAdded = false) =>
    async (): Promise<void> => {
      const name = await chooseFor(models, role, isAdded);
      if (name) void offerCheck(models, name, role);
    };
  const isOneShot = userSetting('solve.mode') === 'one-shot';
  const hasGenerator = models.names('generator').length > 0;
  const items: (vscode.QuickPickItem & { run?: () => Promise<unknown> })[] = [
    {
      label: '$(sparkle) Generator',
      description: shown('generator'),
      detail: 'Writes candidates for Solve and Refine',
      run: choosing('generator'),
    },
    {
      label: '$(search) Locator',
      description: shown('locator'),
      detail: 'Optional. Searches the repository before Solve writes.',
      run: choosing('locator'),
    },
    {
      label: '$(law) Judge',
      description: shown('judge'),
      detail: 'Optional. Gives a second opinion on the ranking.',
      run: choosing('judge'),
    },
    {
      label: '$(beaker) Prober',
      description: shown('prober'),
      detail: 'Optional. Writes probes for the candidates that still behave alike.',
      run: choosing('prober'),
    },
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    ...(hasGenerator
      ? [
          {
            label: '$(add) Mix in another generator…',
            description: 'they take turns',
            run: choosing('generator', true),
          },
        ]
      : []),
    {
      label: '$(zap) One-shot mode',
      description: `${isOneShot ? 'on' : 'off'} · for models too weak for tools`,
      run: () => setUserSetting('solve.mode', isOneShot ? undefined : 'one-shot').then(() => chooseModel(models)),
    },
    { label: '$(key) Remove a key…', run: () => models.keys.pickAndRemove() },
  ];
  await (
    await vscode.window.showQuickPick(items, { title: 'Choose a model', placeHolder: 'For which role?' })
  )?.run?.();
}

/** Gives the role a model, and says which. Undefined if the user cancels, or takes the role's model away. */
export async function chooseFor(models: ModelSettings, role: Role, isAdded = false): Promise<string | undefined> {
  const own = models.names(role);
  const others = new Set(ROLES.flatMap((one) => models.names(one)).filter((name) => !own.includes(name)));
  const none: ProviderChoice = {
    label: '$(circle-slash) None',
    choose: () => models.assign(role, []).then(() => undefined),
  };
  const agents = await models.server.request(AgentsRequest, {});
  for (const { model } of agents) others.delete(model);
  const items = [
    ...agents.map(({ model, label }): ProviderChoice => ({
      label: `$(terminal) ${label}`,
      description: 'installed',
      detail: 'Runs under your own login, in a throwaway checkout. No key is needed.',
      choose: () => Promise.resolve(model),
    })),
    ...[...others].map((name): ProviderChoice => ({
      label: `$(history) ${forPicker(name)}`,
      description: 'in use',
      choose: () => Promise.resolve(name),
    })),
    ...PROVIDERS,
    ...(own.length > 0 && !isAdded ? [none] : []),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title: `Choose a model to ${PURPOSES[role]}`,
    placeHolder: `It gets the issue and the code that it reads.${['locator', 'judge'].includes(role) ? ' Solve will use it too.' : ''}`,
    ignoreFocusOut: true,
  });
  const name = await picked?.choose(models.keys);
  if (!name || !(await models.isHere(name))) return undefined;
  await models.assign(role, isAdded ? [...new Set([...own, name])] : [name]);
  return name;
}

async function offerCheck(models: ModelSettings, name: string, role: Role): Promise<void> {
  const { window } = vscode;
  if (!(await window.showInformationMessage(forNotification(`${name} will ${PURPOSES[role]}.`), 'Test It'))) return;
  try {
    const model = await models.specOf(name);
    const check = await withProgress(
      { title: 'Testing the model', viewId: VIEW_ID },
      new vscode.CancellationTokenSource(),
      (control) => models.server.request(CheckModelRequest, { model }, control),
    );
    if (check.problem === undefined) {
      const message = `${check.model} answered in ${(check.milliseconds / 1000).toFixed(1)} s, and calls tools.`;
      return void window.showInformationMessage(forNotification(message));
    }
    const actions = !check.fault && role === 'generator' ? [ONE_SHOT] : [];
    if (await window.showWarningMessage(forNotification(inEditorWords(check.problem)), ...actions))
      await setUserSetting('solve.mode', 'one-shot');
  } catch (error) {
    if (!isCancellation(error)) void window.showErrorMessage(forNotification(inEditorWords(messageOf(error))));
  }
}
