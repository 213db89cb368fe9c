import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RankTools } from '../../../core/evidence/kind';
import type { ProbeOptions } from '../../../core/evidence/probes/request';
import { RepositoriesFolder } from '../../../core/repo/repositories-folder';
import { writeAtomically } from '../../../core/support/atomic-file';
import { InputError, unlessMissing } from '../../../core/support/errors';
import type { Control } from '../../../core/support/progress';
import type { LabelledIssue } from '../../data/labelled-data';
import { probeGroups, type GroupChoice } from './groups';
import { play, type Played } from './play';
import { scoreProbes, type ProbesReport } from './score';

export interface ProbeMeasurement extends GroupChoice {
  repos: string;
  folds?: string;
  /** A folder with a file for each group that has run. Those are not run again. */
  cache?: string;
  /** Runs nothing, and scores the groups in the cache. */
  cachedOnly?: boolean;
  probe: ProbeOptions;
}

export async function measureProbes(
  request: ProbeMeasurement,
  toolsFor: (issue: LabelledIssue) => Promise<RankTools>,
  control: Control,
): Promise<ProbesReport> {
  const { cache, cachedOnly } = request;
  const [groups, repositories] = [await probeGroups(request), await RepositoriesFolder.open(request.repos)];
  const played: Played[] = [];
  for (const [done, group] of groups.entries()) {
    const { id, repo, base_commit: commit } = group.issue;
    const file = cache && join(cache, `${encodeURIComponent(id)}.json`);
    const text = file && (await unlessMissing(readFile(file, 'utf8')));
    if (text) played.push(JSON.parse(text) as Played);
    if (text || cachedOnly) continue;
    control.onProgress?.(`Group ${done + 1} of ${groups.length}: ${id}`);
    const found = await repositories.find(repo ?? '', commit);
    if (typeof found === 'string') throw new InputError(`${id} cannot be run: ${found}.`);
    played.push(await play(group, found, await toolsFor(group.issue), request.probe, control));
    if (file) await writeAtomically(file, JSON.stringify(played.at(-1)));
  }
  if (played.length === 0) throw new InputError('The cache holds none of these groups.');
  return scoreProbes(played);
}
