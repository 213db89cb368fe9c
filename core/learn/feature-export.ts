import { mkdir, open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { similarity } from '../agreement/similarity';
import { tryReadPatch } from '../patch/read';
import { checkCandidateCount } from '../support/limits';
import type { Control } from '../support/progress';
import { editFactsOf, type EditFacts } from '../verify/edit-facts';
import { CANDIDATE_FEATURES, FEATURE_VERSION, featuresOf, PAIR_FEATURES } from '../verify/features';
import { issueTermsOf, type IssueTerms } from '../verify/issue-terms';
import type { LabelledIssue } from './labelled-data';

export function factsIfReadable(text: string, issue: IssueTerms): EditFacts | undefined {
  const patch = tryReadPatch(text);
  return patch && editFactsOf(patch, issue);
}

/**
 * Writes what training reads: `features.f32` with each issue's two tensors back to back, and `manifest.json`.
 * Unreadable candidates are left out, as the model never sees one.
 */
export async function exportFeatures(
  issues: readonly LabelledIssue[],
  folder: string,
  control: Control,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  const tensors = await open(join(folder, 'features.f32'), 'w');
  const entries: unknown[] = [];
  try {
    for (const [done, issue] of issues.entries()) {
      if (done % 200 === 0) control.onProgress?.(`Features of issue ${done + 1} of ${issues.length}`);
      checkCandidateCount(issue.candidates.length);
      const terms = issueTermsOf(issue.issue ?? '');
      const readable = issue.candidates.flatMap((candidate, index) => {
        const facts = factsIfReadable(candidate.patch, terms);
        return facts ? [{ ...candidate, index, facts }] : [];
      });
      if (readable.length === 0) continue;

      const { candidates, pairs } = featuresOf(
        readable.map(({ facts }) => facts),
        terms,
      );
      await tensors.appendFile(new Uint8Array(candidates.buffer));
      await tensors.appendFile(new Uint8Array(pairs.buffer));
      const gold = factsIfReadable(issue.gold_patch ?? '', terms)?.fingerprint;
      const positions = new Map(readable.map(({ index }, position) => [index, position]));
      entries.push({
        id: issue.id,
        languages: [...new Set(readable.flatMap(({ facts }) => facts.languages))],
        fold: issue.fold ?? null,
        resolved: readable.map((candidate) => candidate.resolved),
        systems: readable.map((candidate) => candidate.system ?? ''),
        goldSimilarity: gold ? readable.map(({ facts }) => similarity(facts.fingerprint, gold)) : null,
        groups: issue.groups.map(({ pool, members }) => ({
          pool,
          members: members.flatMap((member) => positions.get(member) ?? []),
        })),
      });
    }
  } finally {
    await tensors.close();
  }
  const manifest = {
    featureVersion: FEATURE_VERSION,
    candidateFeatures: CANDIDATE_FEATURES,
    pairFeatures: PAIR_FEATURES,
    issues: entries,
  };
  await writeFile(join(folder, 'manifest.json'), JSON.stringify(manifest));
}
