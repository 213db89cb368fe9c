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
import { askForText, choice, optionsKey, requireTrust, RUN, withConsent } from './consent';
import { consentText, optionLines } from './trial-words';

const TITLE = 'Run tests';
const [WITH_TESTS, WITHOUT_TESTS] = ['Run Tests and Judge', 'Judge Without Tests'];

/**
 * The one way to choose a command that runs a candidate's code. It takes no argument and reads no setting, so that a link or
 * a repository cannot supply a command. The last options are kept by VS Code, outside the workspace.
 */
export async function runTests(model: CaseModel, memory: vscode.Memento): Promise<CaseView | undefined> {
  if (!requireTrust('Tests')) return undefined;
  const { root, candidateIds, canApply } = await model.view();
  if (candidateIds.length === 0) throw new Error('Add candidates first.');
  if (!canApply) throw new Error('Tests run in checkouts of a git repository, and this folder is in none.');

  const key = optionsKey(root);
  const advice = await model.ask(TrialAdviceRequest, {});
  const chosen = await chooseTest(memory.get<TrialOptions>(key, {}), advice);
  const options = chosen && (await askToRun(chosen, advice));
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
  const trial = memory.get<TrialOptions>(optionsKey(root));
  if (!vscode.workspace.isTrusted || !trial || !hasCommand(trial) || kind === 'reason') return {};
  const detail = [
    consentText(trial, await model.ask(TrialAdviceRequest, {})),
    optionLines(trial).join('\n'),
    trial.test && 'The grader may run the test command again, on tests that it picks, and no other.',
  ];
  const picked = await vscode.window.showWarningMessage(
    "Run the candidates' code for the judge?",
    { modal: true, detail: detail.filter(Boolean).join('\n\n') },
    WITH_TESTS,
    WITHOUT_TESTS,
  );
  return picked === undefined ? undefined : picked === WITH_TESTS ? { trial } : {};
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
        const test = await askForText(
          TITLE,
          'The command that runs the tests, from the top of the repository',
          known[0],
        );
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
function askToRun(first: TrialOptions, advice: TrialAdvice): Promise<TrialOptions | undefined> {
  return withConsent(first, advice, {
    title: TITLE,
    question: "Run the candidates' code?",
    detailOf: (options) => `${consentText(options, advice)}\n\n${optionLines(options).join('\n')}`,
    canRun: hasCommand,
    ownChoices: (options) => [
      choice('Type checkers and linters', options.checks?.join(', '), async () => ({
        checks: (await chooseChecks(options, advice)) ?? options.checks,
      })),
    ],
  });
}

function hasCommand({ test, checks }: TrialOptions): boolean {
  return !!(test || checks?.length);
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
  const typed = picked.some(({ command }) => !command) && (await askForText(TITLE, 'A type checker or linter'));
  return [...picked.flatMap(({ command }) => command ?? []), ...(typed ? [typed] : [])];
}
