import { Codebase } from '../../repo/codebase';
import type { SourceCache } from '../../repo/source-files';
import type { SyntaxReader } from '../../repo/syntax';
import type { Control } from '../../support/progress';
import type { Examined } from '../examine';
import type { SymbolImpact } from './assessment';
import { readRuleSettings, type RuleSettings } from './config';
import type { Finding } from './finding';
import { findingsOf, review, type Review } from './review';
import type { ReviewedFile } from './reviewed-file';

export interface ReviewTools {
  syntax: SyntaxReader;
  sources: SourceCache;
}

export interface Inspection {
  /** The dismissed ones too. */
  findings: Finding[];
  impact: SymbolImpact[];
  notes: string[];
}

export async function settingsFor({ preferredBase }: Examined): Promise<RuleSettings> {
  return preferredBase ? readRuleSettings(preferredBase.tree) : new Map();
}

/** The last review of each change, and all that it rests on apart from the rivals. */
const reviews = new WeakMap<readonly ReviewedFile[], { basis: string; result: Review }>();

/** Reviews each readable candidate, identical ones once. */
export async function inspectAll(
  issue: string,
  candidates: readonly Examined[],
  { syntax, sources }: ReviewTools,
  control: Control,
): Promise<Map<Examined, Inspection>> {
  const byHash = new Map<string | undefined, Inspection>();
  const results = new Map<Examined, Inspection>();
  for (const candidate of candidates) {
    control.signal?.throwIfAborted();
    const { id, hash, edit, files = [], fitted, preferredBase } = candidate;
    if (!edit) continue;
    let inspection = byHash.get(hash);
    if (!inspection) {
      control.onProgress?.(`Reviewing ${id}`);
      const { root, commit } = preferredBase?.origin ?? {};
      const code = fitted && root && commit ? await sources.read(root, commit) : undefined;
      const notes = typeof code === 'string' ? [`The repository was not searched for callers: ${code}.`] : [];
      const codebase = fitted && typeof code === 'object' ? new Codebase(code, fitted.changes) : undefined;
      const settings = await settingsFor(candidate);
      const rivals = candidates.flatMap((other) => (other === candidate ? [] : (other.edit ?? [])));

      const basis = JSON.stringify([issue, codebase && [root, commit], [...settings]]);
      const kept = reviews.get(files);
      const input = { issue, files, edit, rivals, codebase, settings, syntax };
      const result = await review(input, kept?.basis === basis ? kept.result : undefined);
      reviews.set(files, { basis, result });
      const { observations, impact } = result;
      inspection = { findings: findingsOf(observations, settings), impact, notes };
      byHash.set(hash, inspection);
    }
    results.set(candidate, inspection);
  }
  return results;
}
