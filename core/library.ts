import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { WriteResult } from './apply/journal';
import type { TrialOptions } from './checkout/options';
import type { PatchjuryOptions } from './engine';
import type { BehaviourRow } from './evidence/probes/report';
import type { ProbeFile, ProbeOptions } from './evidence/probes/request';
import { Jury as WholeJury } from './jury';
import type { Localization } from './locate/localization';
import { InputError, unlessMissing } from './support/errors';
import type { Control } from './support/progress';
import type { Ranking } from './verdict/ranking';

export type { Localization, RankedFile, RankedLocation } from './locate/localization';
export type { AnsweredQuestion, Question, RankedCandidate, Ranking } from './verdict/ranking';
export type { Finding } from './evidence/review/finding';
export { InputError };
export type { BehaviourRow, Control, PatchjuryOptions, ProbeFile, ProbeOptions, TrialOptions, WriteResult };

/** A patch file, a folder of them, a worktree, or a git revision or range. Or a patch as text, under a name of yours. */
export type Candidate = string | { id: string; patch: string };

export interface RankRequest {
  issue?: string;
  candidates: readonly Candidate[];
  /** The revision that the patches are for. */
  base?: string;
  /** Runs the candidates' code, in a sandbox. */
  trial?: TrialOptions;
  /** Runs the candidates on inputs, in a sandbox, and adds `behaviour` and `questions` to the ranking. */
  probe?: ProbeOptions;
  /** Stores the ranking in the repository, as the command line does. `answer` and `withTests` need that. */
  keep?: boolean;
}

export interface ProbeRequest extends Omit<ProbeOptions, 'search' | 'seconds' | 'files'> {
  file: ProbeFile;
  candidates: readonly Candidate[];
  base?: string;
}

/** The published part of the facade. Bad input rejects with an `InputError`. */
export interface Jury {
  /** Ranks and reviews, best first. It stores nothing without `keep`. A candidate that cannot be read stays in, last. */
  rank(request: RankRequest, control?: Control): Promise<Ranking>;
  /** Runs one script on the base and on each candidate, in a sandbox. It stores nothing. */
  probe(request: ProbeRequest, control?: Control): Promise<BehaviourRow[]>;
  /** Answers a question of the last kept ranking with an option's id, `none` or `any`. `null` takes the answer back. */
  answer(question: string, option: string | null): Promise<Ranking>;
  /** The files, classes and functions that an issue is about, in the working tree or at `base`. */
  locate(request: { issue: string; base?: string }, control?: Control): Promise<Localization>;
  /** Writes a candidate to the working tree, whole or not at all. `withTests` adds the answers as a new test file. */
  apply(candidate: Candidate, options?: { base?: string; withTests?: boolean }): Promise<WriteResult>;
  /** Takes back the last apply. */
  undo(): Promise<WriteResult>;
  /** Frees the models and the worker threads. */
  close(): Promise<void>;
}

/** Opens a repository, or a plain folder, where patches are ranked on their text alone. Keep it open to stay warm. */
export async function openJury(folder = '.', options: PatchjuryOptions = {}): Promise<Jury> {
  const path = resolve(folder);
  if (!(await unlessMissing(stat(path)))?.isDirectory()) throw new InputError(`${path} is not a folder.`);
  const jury = WholeJury.open(path, options);
  await jury.describe();
  return {
    rank: (request, control) => jury.rank(request, control),
    probe: (request, control) => jury.probe(request, control),
    answer: (question, option) => jury.answer(question, option),
    locate: (request, control) => jury.locate(request, control),
    apply: (candidate, settings) => jury.apply([candidate], settings),
    undo: () => jury.undo(),
    close: () => jury.close(),
  };
}
