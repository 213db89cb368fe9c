import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { WriteResult } from './apply/journal';
import type { Source } from './sources/source';
import { Patchjury, type PatchjuryOptions } from './index';
import type { Localization } from './locate/localization';
import type { Ranking } from './verdict/ranking';
import { InputError, unlessMissing } from './support/errors';
import type { Control } from './support/progress';
import type { TrialOptions } from './checkout/options';

export type { Localization, RankedFile, RankedLocation } from './locate/localization';
export type { RankedCandidate, Ranking } from './verdict/ranking';
export type { Finding } from './evidence/review/finding';
export { InputError };
export type { Control, PatchjuryOptions, TrialOptions, WriteResult };

/** A patch file, a folder of them, a worktree, or a git revision or range. Or a patch as text, under a name of yours. */
export type Candidate = string | { id: string; patch: string };

export interface RankRequest {
  issue?: string;
  candidates: readonly Candidate[];
  /** The revision that the patches are for. */
  base?: string;
  /** Runs the candidates' code, in a sandbox. */
  trial?: TrialOptions;
}

/** Bad input rejects with an `InputError`. A candidate that cannot be read stays in the ranking, last. */
export interface Jury {
  /** Ranks and reviews, best first. It stores nothing. A single candidate gets its review too. */
  rank(request: RankRequest, control?: Control): Promise<Ranking>;
  /** The files, classes and functions that an issue is about, in the working tree or at `base`. */
  locate(request: { issue: string; base?: string }, control?: Control): Promise<Localization>;
  /** Writes a candidate to the working tree, whole or not at all. */
  apply(candidate: Candidate, options?: { base?: string }): Promise<WriteResult>;
  /** Takes back the last apply. */
  undo(): Promise<WriteResult>;
  /** Frees the models and the worker threads. */
  close(): Promise<void>;
}

/** Opens a repository, or a plain folder, where patches are ranked on their text alone. Keep it open to stay warm. */
export async function openJury(folder = '.', options: PatchjuryOptions = {}): Promise<Jury> {
  const patchjury = new Patchjury(options);
  const workspace = await patchjury.openWorkspace(await existingFolder(resolve(folder)));
  return {
    rank: async ({ candidates, ...request }, control) =>
      (await workspace.assess({ ...request, sources: candidates.map(toSource) }, control)).ranking,
    locate: ({ issue, base }, control) => patchjury.locator.locate(workspace.folder, { issue, base }, control),
    apply: (candidate, { base } = {}) => workspace.apply(toSource(candidate), base),
    undo: () => workspace.undo(),
    close: () => patchjury.close(),
  };
}

async function existingFolder(folder: string): Promise<string> {
  if (!(await unlessMissing(stat(folder)))?.isDirectory()) throw new InputError(`${folder} is not a folder.`);
  return folder;
}

function toSource(candidate: Candidate): Source {
  return typeof candidate === 'string'
    ? { id: candidate, location: candidate }
    : { id: candidate.id, text: candidate.patch };
}
