import { baseOf } from '../decisions/seen';
import { usersWordOn } from '../decisions/users-word';
import { examineAll } from '../evidence/examine';
import type { BehaviourRow } from '../evidence/probes/report';
import type { ProbeFile, ProbeOptions } from '../evidence/probes/request';
import { runProbeFile } from '../evidence/probes/run-file';
import { issueKey } from '../feedback/shown';
import type { SyntaxReader } from '../repo/syntax';
import type { Source } from '../sources/source';
import { InputError } from '../support/errors';
import { checkCandidateCount } from '../support/limits';
import type { Control } from '../support/progress';
import { listOf } from '../support/text';
import { decide, distinctionsIn } from '../verdict/decide';
import { answerTo } from '../verdict/questions';
import type { Question, Ranking } from '../verdict/ranking';
import type { Workspace } from './workspace';

export interface ProbeRun extends Omit<ProbeOptions, 'search' | 'seconds' | 'files' | 'expression' | 'prober'> {
  file: ProbeFile;
  sources: readonly Source[];
  base?: string;
}

/** Runs one file on the base and on each candidate, and stores nothing. */
export async function probeOnce(
  workspace: Workspace,
  { file, sources, base, ...options }: ProbeRun,
  syntax: SyntaxReader,
  control: Control,
): Promise<BehaviourRow[]> {
  const { root } = workspace.repositoryFor('a probe');
  const { loaded, baseline } = await workspace.load({ sources, base }, control);
  checkCandidateCount(loaded.length);
  const examined = await examineAll(baseline.toCandidates(loaded), syntax, control);
  const candidates = loaded.flatMap(({ source }) => examined.find(({ id }) => id === source.id) ?? []);
  const origin = examined.find(({ fitted }) => fitted)?.fitted?.base.origin ?? { root, commit: baseline.git?.target };
  return runProbeFile(file, { base: origin, candidates, syntax }, options, control);
}

export async function openQuestionsIn(workspace: Workspace): Promise<Question[]> {
  const { store } = workspace;
  for (const via of ['command-line', 'editor'] as const) {
    const [record] = await workspace.rankings(via);
    if (!store || !record) continue;
    const { questions } = decide(record.result.testimony, await usersWordOn(store, record.issue, baseOf(record)));
    if (questions?.length) return questions;
  }
  return [];
}

/** Answers a question of any issue's newest ranking, or with no option takes the answer back. Nothing runs. */
export async function answerIn(
  workspace: Workspace,
  via: 'editor' | 'command-line',
  question: string,
  option: string | undefined,
): Promise<Ranking> {
  const { store } = workspace;
  const asking = (await workspace.rankings(via)).filter(({ result }) => distinctionsIn(result.testimony).length > 0);
  const latest = asking.filter((one) => asking.find(({ issue }) => issueKey(issue) === issueKey(one.issue)) === one);
  const record =
    latest.find(({ result }) => distinctionsIn(result.testimony).some(({ id }) => id === question)) ?? latest[0];
  if (!store || !record) throw new InputError('No ranking has a question. Rank with probes first.');
  const { testimony } = record.result;
  const matter = { issue: record.issue, base: baseOf(record) };
  const verdict = async (): Promise<Ranking> => decide(testimony, await usersWordOn(store, matter.issue, matter.base));
  const distinction = distinctionsIn(testimony).find(({ id }) => id === question);
  const { questions = [], answered = [] } = await verdict();
  if (!distinction) {
    const open = questions.map(({ id }) => id);
    throw new InputError(
      `There is no question ${question}. ${open.length > 0 ? `Still open: ${listOf(open, 8)}.` : 'None is open.'}`,
    );
  }
  if (option === undefined && !answered.some(({ id }) => id === question))
    throw new InputError(`${question} has no answer to take back.`);
  const given = option === undefined ? undefined : answerTo(distinction, option);
  const { notes } = await workspace.decider(via).answer(record, distinction.key, given);
  const ranking = await verdict();
  return { ...ranking, notes: [...ranking.notes, ...notes] };
}
