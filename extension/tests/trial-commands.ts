import * as vscode from 'vscode';
import {
  TrialAdviceRequest,
  type CaseView,
  type JudgeKind,
  type TrialAdvice,
  type TrialOptions,
} from '../../server/protocol';
import { saveCandidatesFirst } from '../case/save-first';
import type { CaseModel } from '../case/case-model';
import { forPicker } from '../ui/plain-text';
import { consentText, optionLines } from './trial-words';

const TITLE = 'Run tests';
const [WITH_TESTS, WITHOUT_TESTS] = ['Run Tests and Judge', 'Judge Without Tests'];
const [RUN, UNCONFINED, OPTIONS] = ['Run', 'Run Without a Sandbox', 'Options…'];

/**
 * The one way to choose a command that runs a candidate's code. It takes no argument and reads no setting, so that a link or
 * a repository cannot supply a command. The last options are kept by VS Code, outside the workspace.
 */
export async function runTests(model: CaseModel, memory: vscode.Memento): Promise<CaseView | undefined> {
  if (!vscode.workspace.isTrusted) {
    void askForTrust();
    return undefined;
  }
  const { root, candidateIds, canApply } = await model.view();
  if (candidateIds.length === 0) throw new Error('Add candidates first.');
  if (!canApply) throw new Error('Tests run in checkouts of a git repository, and this folder is in none.');

  const key = keyOf(root);
  const advice = await model.ask(TrialAdviceRequest, {});
  const chosen = await chooseTest(memory.get<TrialOptions>(key, {}), advice);
  const options = chosen && (await withConsent(chosen, advice));
  if (!options || !(await saveCandidatesFirst(RUN))) return undefined;
  await memory.update(key, options);
  const view = await model.rank(options);
  if (view.ranking?.trial) await vscode.commands.executeCommand('patchjury.showTrial');
  return view;
}

/** The grader gets only the commands that the user last ran here, and only if they agree again. Undefined if they cancel. */
export async function trialForJudge(
  model: CaseModel,
  memory: vscode.Memento,
  kind: JudgeKind,
): Promise<{ trial?: TrialOptions } | undefined> {
  const { root } = await model.view();
  const trial = memory.get<TrialOptions>(keyOf(root));
  if (!vscode.workspace.isTrusted || !trial || kind === 'reason') return {};
  const detail = [
    consentText(trial, await model.ask(TrialAdviceRequest, {})),
    optionLines(trial).join('\n'),
    trial.test && 'The grader may run the test command again, on tests that it picks, and no other.',
  ];
  const choice = await vscode.window.showWarningMessage(
    "Run the candidates' code for the judge?",
    { modal: true, detail: detail.filter(Boolean).join('\n\n') },
    WITH_TESTS,
    WITHOUT_TESTS,
  );
  return choice === undefined ? undefined : choice === WITH_TESTS ? { trial } : {};
}

function keyOf(root: string): string {
  return `trial ${root}`;
}

async function askForTrust(): Promise<void> {
  const message = "Tests run the workspace's code and the candidates', so they need a trusted workspace.";
  if (await vscode.window.showWarningMessage(message, 'Manage Workspace Trust'))
    await vscode.commands.executeCommand('workbench.trust.manage');
}

async function chooseTest(last: TrialOptions, advice: TrialAdvice): Promise<TrialOptions | undefined> {
  const known = [...new Set([...(last.test ? [last.test] : []), ...advice.tests])];
  const ways = [
    ...known.map((test) => ({
      label: `$(beaker) ${forPicker(test)}`,
      description: test === last.test ? 'used last' : 'suggested by the project',
      choose: () => Promise.resolve<TrialOptions | undefined>({ ...last, test }),
    })),
    {
      label: '$(edit) Type a command…',
      choose: async () => {
        const test = await askForText('The command that runs the tests, from the top of the repository', known[0]);
        return test ? { ...last, test } : undefined;
      },
    },
    {
      label: '$(checklist) Only type checkers and linters…',
      choose: async () => {
        const checks = await chooseChecks(last, advice);
        return checks?.length ? { ...last, test: undefined, checks } : undefined;
      },
    },
  ];
  return (
    await vscode.window.showQuickPick(ways, { title: TITLE, placeHolder: 'Which command runs the tests?' })
  )?.choose();
}

/** Asked every time, since the candidates are not the same from one time to the next. */
async function withConsent(first: TrialOptions, advice: TrialAdvice): Promise<TrialOptions | undefined> {
  for (let options = first; ; options = await changeOptions(options, advice)) {
    const detail = `${consentText(options, advice)}\n\n${optionLines(options).join('\n')}`;
    const lacksSandbox = !options.wrapper && (options.sandbox === false || !advice.sandbox.name);
    const actions = options.test || options.checks?.length ? [lacksSandbox ? UNCONFINED : RUN, OPTIONS] : [OPTIONS];
    const choice = await vscode.window.showWarningMessage(
      "Run the candidates' code?",
      { modal: true, detail },
      ...actions,
    );
    if (choice === UNCONFINED) return { ...options, sandbox: false };
    if (choice !== OPTIONS) return choice === RUN ? options : undefined;
  }
}

async function changeOptions(options: TrialOptions, advice: TrialAdvice): Promise<TrialOptions> {
  const text = (name: 'setup' | 'wrapper', prompt: string) => async (): Promise<TrialOptions> => ({
    [name]: ((await askForText(prompt, options[name])) ?? options[name]) || undefined,
  });
  const choice = (label: string, value: string | undefined, change: () => Promise<TrialOptions>) =>
    ({ label, description: forPicker(value || 'none'), change }) as const;
  const { checks, setup, sandbox, wrapper, allowNetwork, allowRead, serial, timeoutSeconds } = options;
  const picked = await vscode.window.showQuickPick(
    [
      choice('Type checkers and linters', checks?.join(', '), async () => ({
        checks: (await chooseChecks(options, advice)) ?? checks,
      })),
      choice('Setup command', setup, text('setup', 'Runs first in each checkout, to build or to install')),
      choice('Allow the network', allowNetwork ? 'on' : 'off', () => Promise.resolve({ allowNetwork: !allowNetwork })),
      choice('Allow reading', allowRead?.join(', '), async () => ({ allowRead: await askForPaths(allowRead) })),
      choice('Sandbox', sandbox === false ? 'off' : 'on', () => Promise.resolve({ sandbox: sandbox === false })),
      choice('Wrapper', wrapper, text('wrapper', 'Put in front of every command, in place of the sandbox')),
      choice('One run at a time', serial ? 'on' : 'off', () => Promise.resolve({ serial: !serial })),
      choice('Time limit', timeoutSeconds ? `${timeoutSeconds} s` : 'default', async () => ({
        timeoutSeconds: await askForSeconds(timeoutSeconds),
      })),
    ],
    { title: `${TITLE}: options` },
  );
  return { ...options, ...(await picked?.change()) };
}

async function chooseChecks({ checks = [] }: TrialOptions, advice: TrialAdvice): Promise<string[] | undefined> {
  const items: (vscode.QuickPickItem & { command?: string })[] = [
    ...[...new Set([...checks, ...advice.checks])].map((command) => ({
      label: forPicker(command),
      picked: checks.includes(command),
      command,
    })),
    { label: '$(edit) Type a command…' },
  ];
  const picked = await vscode.window.showQuickPick(items, { title: 'Type checkers and linters', canPickMany: true });
  if (!picked) return undefined;
  const typed = picked.some(({ command }) => !command) && (await askForText('A type checker or linter'));
  return [...picked.flatMap(({ command }) => command ?? []), ...(typed ? [typed] : [])];
}

async function askForText(prompt: string, value?: string): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title: TITLE, prompt, value, ignoreFocusOut: true }))?.trim();
}

async function askForPaths(current: string[] | undefined): Promise<string[] | undefined> {
  const prompt = 'Files and folders that the code may read, with semicolons between';
  const typed = await askForText(prompt, current?.join('; '));
  return typed === undefined ? current : typed.split(/\s*;\s*/).filter(Boolean);
}

async function askForSeconds(current: number | undefined): Promise<number | undefined> {
  const typed = await vscode.window.showInputBox({
    title: TITLE,
    prompt: 'Seconds for each run. Leave it empty for the default.',
    value: current?.toString(),
    validateInput: (value) =>
      /^([1-9]\d{0,5})?$/.test(value.trim()) ? undefined : 'A whole number of seconds, please.',
  });
  return typed === undefined ? current : Number(typed) || undefined;
}
