import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { tryReadPatch } from '../../core/patch/read';
import type { Control } from '../../core/support/progress';
import { CREDIT_COLUMNS, CREDIT_FEATURE_VERSION, creditFeaturesOf } from './features';
import { codeIn, spansOf } from './spans';
import type { LabelledIssue } from '../data/labelled-data';
import { labelSpans, passingEditsOf } from './labels';

/**
 * Writes what training reads: `r-seq.f32` with a row for each readable patch, `r-line.f32` with a row for each span that
 * changes code, and `manifest.json` with their labels.
 */
export async function exportCreditFeatures(
  issues: readonly LabelledIssue[],
  folder: string,
  control: Control,
): Promise<void> {
  const rows = { 'r-seq': [] as Uint8Array[], 'r-line': [] as Uint8Array[] };
  const entries = issues.map((issue, done) => {
    if (done % 200 === 0) control.onProgress?.(`Features of issue ${done + 1} of ${issues.length}`);
    const readable = issue.candidates.flatMap((candidate) => {
      const patch = tryReadPatch(candidate.patch);
      return patch ? [{ ...candidate, spans: spansOf(patch) }] : [];
    });
    const passing = passingEditsOf(readable.filter(({ resolved }) => resolved).map(({ spans }) => spans));
    const patches = readable.map(({ spans, ...outcome }) => {
      const features = creditFeaturesOf(codeIn(spans));
      for (const name of ['r-seq', 'r-line'] as const) rows[name].push(new Uint8Array(features[name].buffer));
      const { basis, labels } = labelSpans(spans, outcome, passing);
      return { resolved: outcome.resolved, basis, labels: labels.filter((_, index) => spans[index]?.code) };
    });
    return { id: issue.id, fold: issue.fold ?? null, patches };
  });

  await mkdir(folder, { recursive: true });
  for (const [name, parts] of Object.entries(rows)) await writeFile(join(folder, `${name}.f32`), Buffer.concat(parts));
  const manifest = { featureVersion: CREDIT_FEATURE_VERSION, columns: CREDIT_COLUMNS, issues: entries };
  await writeFile(join(folder, 'manifest.json'), JSON.stringify(manifest));
}
