import type { SourceEdit } from '../../agreement/source-edit';
import { Codebase } from '../../repo/codebase';
import type { SourceCache } from '../../repo/source-files';
import type { SyntaxReader } from '../../repo/syntax';
import type { Assessment } from './assessment';
import { readRuleSettings, type RuleSettings } from './config';
import { assess, review } from './review';
import type { Control } from '../../support/progress';
import type { TrialResult } from '../tests/report';
import type { Examined } from '../examine';

export interface ReviewTools {
  syntax: SyntaxReader;
  sources: SourceCache;
}

export interface Inspection {
  issue: string;
  edits: ReadonlyMap<Examined, SourceEdit>;
  dismissed: ReadonlySet<string>;
  trial?: TrialResult;
}

/** Reviews each readable candidate, identical ones once. Adds a note to those whose repository could not be searched. */
export async function inspectAll(
  { issue, edits, dismissed, trial }: Inspection,
  { syntax, sources }: ReviewTools,
  control: Control,
): Promise<Map<Examined, Assessment>> {
  const byHash = new Map<string | undefined, Assessment>();
  const results = new Map<Examined, Assessment>();
  for (const [candidate, edit] of edits) {
    control.signal?.throwIfAborted();
    const { id, hash, files = [], fitted, preferredBase } = candidate;
    let assessment = byHash.get(hash);
    if (!assessment) {
      control.onProgress?.(`Reviewing ${id}`);
      const { root, commit } = preferredBase?.origin ?? {};
      const code = fitted && root && commit ? await sources.read(root, commit) : undefined;
      if (typeof code === 'string') candidate.notes.push(`The repository was not searched for callers: ${code}.`);
      const codebase = fitted && typeof code === 'object' ? new Codebase(code, fitted.changes) : undefined;
      const settings: RuleSettings = preferredBase ? await readRuleSettings(preferredBase.tree) : new Map();
      const rivals = [...edits].flatMap(([other, theirs]) => (other === candidate ? [] : theirs));

      const { observations, impact } = await review({ issue, files, edit, rivals, codebase, settings, syntax });
      const tried = trial?.candidates.get(id);
      const all = observations.concat(tried?.observations ?? []);
      assessment = assess({ observations: all, impact }, settings, dismissed, !!tried?.trial.broken.length);
      byHash.set(hash, assessment);
    }
    results.set(candidate, assessment);
  }
  return results;
}
