// Labelled groups as the product ranks them out-of-fold. Scoring is slow, so it is kept in a file.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RankedCandidate } from '../../core';
import { Engine } from '../../core/engine';
import { readLabelledData } from '../../lab/data/labelled-data';
import { writeAtomically } from '../../core/support/atomic-file';

export interface ScoredGroup {
  issue: string;
  verifier: string;
  /** Best first. */
  candidates: (RankedCandidate & { resolved: boolean; system?: string })[];
}

export interface Scoring {
  data: string;
  folds: string;
  cache: string;
}

export async function scoredGroups(
  repo: string,
  pool: string,
  { data, folds, cache }: Scoring,
): Promise<ScoredGroup[]> {
  const file = join(cache, `${repo.replace('/', '-')}-${pool}.json`);
  if (existsSync(file)) return JSON.parse(await readFile(file, 'utf8')) as ScoredGroup[];

  const issues = (await readLabelledData(data)).filter((issue) => issue.repo === repo);
  const fold = issues[0]?.fold;
  if (typeof fold !== 'number') throw new Error(`${data} has no fold for ${repo}`);
  const patchjury = new Engine({ device: 'cpu', verifier: join(folds, `fold-${fold}.onnx`) });
  const scored: ScoredGroup[] = [];
  try {
    const ranker = await patchjury.batchRanker();
    for (const { id, issue, candidates, groups } of issues) {
      for (const { members } of groups.filter((group) => group.pool === pool)) {
        const row = { issue, candidates: members.map((member) => ({ id: member, patch: candidates[member]?.patch })) };
        const ranking = await ranker.rank(row, id);
        const labelled = ranking.candidates.map((ranked) => {
          const { resolved = false, system } = candidates[Number(ranked.id)] ?? {};
          return { ...ranked, impact: [], reasons: [], resolved, system: system ?? undefined };
        });
        scored.push({ issue: id, verifier: ranking.verifier.id, candidates: labelled });
      }
    }
  } finally {
    await patchjury.close();
  }
  await writeAtomically(file, JSON.stringify(scored));
  return scored;
}
