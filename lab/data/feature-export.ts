import { mkdir, open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { similarity } from '../../core/agreement/similarity';
import { tryReadPatch } from '../../core/patch/read';
import { verifierInput } from '../../core/evidence/verifier/facts';
import { baseOf, examineAll, type Base } from '../../core/evidence/examine';
import { inspectAll, type ReviewTools } from '../../core/evidence/review/inspect';
import { RepositoriesFolder } from '../../core/repo/repositories-folder';
import { SourceCache } from '../../core/repo/source-files';
import { SyntaxReader } from '../../core/repo/syntax';
import { checkCandidateCount } from '../../core/support/limits';
import type { Control } from '../../core/support/progress';
import { editFactsOf, type EditFacts } from '../../core/evidence/verifier/edit-facts';
import {
  CANDIDATE_FEATURES,
  FEATURE_VERSION,
  PAIR_FEATURES,
  type GroupFeatures,
} from '../../core/evidence/verifier/features';
import { issueTermsOf, type IssueTerms } from '../../core/evidence/verifier/issue-terms';
import type { LabelledIssue } from './labelled-data';

export function factsIfReadable(text: string, issue: IssueTerms): EditFacts | undefined {
  const patch = tryReadPatch(text);
  return patch && editFactsOf(patch, issue);
}

/** The verifier's input for patches in the order given, with their positions. Unreadable ones are left out. */
export async function featuresOfPatches(
  issue: string,
  patches: readonly { patch: string }[],
  tools: ReviewTools,
  base?: Base,
): Promise<{ features: GroupFeatures; readable: { index: number; facts: EditFacts }[] }> {
  const candidates = patches.map(({ patch }, index) => ({ id: String(index), patch, bases: base ? [base] : [] }));
  const examined = await examineAll(candidates, tools.syntax, {});
  const reviews = await inspectAll(issue, examined, tools, {});
  const asGiven = examined.toSorted((a, b) => Number(a.id) - Number(b.id));
  const { facts, features } = verifierInput(issue, asGiven, (candidate) => reviews.get(candidate)?.findings);
  return { features, readable: [...facts].map(([{ id }, own]) => ({ index: Number(id), facts: own })) };
}

/**
 * Writes what training reads: `features.f32` with each issue's two tensors back to back, and `manifest.json`.
 * An issue whose repository is under `repositories` has two more, as read against that.
 */
export async function exportFeatures(
  issues: readonly LabelledIssue[],
  folder: string,
  control: Control,
  repositories?: string,
): Promise<void> {
  const known = repositories === undefined ? undefined : await RepositoriesFolder.open(repositories);
  await mkdir(folder, { recursive: true });
  const tensors = await open(join(folder, 'features.f32'), 'w');
  const tools = { syntax: new SyntaxReader(), sources: new SourceCache() };
  const entries: unknown[] = [];
  try {
    for (const [done, issue] of issues.entries()) {
      control.signal?.throwIfAborted();
      if (done % 50 === 0) control.onProgress?.(`Features of issue ${done + 1} of ${issues.length}`);
      checkCandidateCount(issue.candidates.length);
      const onText = await featuresOfPatches(issue.issue ?? '', issue.candidates, tools);
      if (onText.readable.length === 0) continue;
      const found = issue.repo ? await known?.find(issue.repo, issue.base_commit) : undefined;
      const views = [onText];
      if (typeof found === 'object')
        views.push(await featuresOfPatches(issue.issue ?? '', issue.candidates, tools, baseOf(found)));
      for (const { candidates, pairs } of views.map(({ features }) => features)) {
        await tensors.appendFile(new Uint8Array(candidates.buffer));
        await tensors.appendFile(new Uint8Array(pairs.buffer));
      }
      entries.push({ ...labelsOf(issue, onText.readable), hasRepository: views.length > 1 });
    }
  } finally {
    await Promise.all([tensors.close(), tools.syntax.close()]);
  }
  const manifest = {
    featureVersion: FEATURE_VERSION,
    candidateFeatures: CANDIDATE_FEATURES,
    pairFeatures: PAIR_FEATURES,
    issues: entries,
  };
  await writeFile(join(folder, 'manifest.json'), JSON.stringify(manifest));
}

function labelsOf(issue: LabelledIssue, readable: readonly { index: number; facts: EditFacts }[]): object {
  const gold = factsIfReadable(issue.gold_patch ?? '', issueTermsOf(''))?.fingerprint;
  const positions = new Map(readable.map(({ index }, position) => [index, position]));
  const candidates = readable.flatMap(({ index }) => issue.candidates[index] ?? []);
  return {
    id: issue.id,
    languages: [...new Set(readable.flatMap(({ facts }) => facts.languages))],
    fold: issue.fold ?? null,
    resolved: candidates.map(({ resolved }) => resolved),
    systems: candidates.map(({ system }) => system ?? ''),
    goldSimilarity: gold ? readable.map(({ facts }) => similarity(facts.fingerprint, gold)) : null,
    groups: issue.groups.map(({ pool, members }) => ({
      pool,
      members: members.flatMap((member) => positions.get(member) ?? []),
    })),
  };
}
