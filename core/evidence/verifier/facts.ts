import { sourceEditOf } from '../../agreement/source-edit';
import type { Examined } from '../examine';
import type { Finding } from '../review/finding';
import { editFactsOf, type EditFacts } from './edit-facts';
import { essenceOf } from './essence';
import { weighedFindings } from './faults';
import { featuresOf, type GroupFeatures } from './features';
import { issueTermsOf, type IssueTerms } from './issue-terms';

/** Groups of one issue tend to follow each other, and to share candidates. */
let latest:
  { issue: string; terms: IssueTerms; known: WeakMap<object, { prints: string; facts: EditFacts }> } | undefined;

/**
 * All that the verifier is told of a group, in rankings, rewards and training alike. Only readable candidates have
 * entries. One that does not apply still counts as a vote for its approach.
 */
export function verifierInput(
  issue: string,
  candidates: readonly Examined[],
  findingsOf: (candidate: Examined) => readonly Finding[] | undefined,
): { facts: Map<Examined, EditFacts>; features: GroupFeatures } {
  if (latest?.issue !== issue) latest = { issue, terms: issueTermsOf(issue), known: new WeakMap() };
  const { terms, known } = latest;
  const byHash = new Map<string | undefined, EditFacts>();
  const facts = new Map<Examined, EditFacts>();
  for (const candidate of candidates) {
    const { patch, hash, edit, status, files = [] } = candidate;
    if (!patch) continue;
    const findings = weighedFindings(findingsOf(candidate) ?? [], files);
    const read = (): EditFacts => {
      const essence = essenceOf(patch, files, findings);
      const plainer = essence && sourceEditOf(essence);
      return essence && plainer?.touchesSource ? editFactsOf(essence, terms, plainer) : editFactsOf(patch, terms, edit);
    };
    const prints = findings.flatMap(({ rule, fingerprint }) => (rule === 'debug-output' ? fingerprint : [])).join();
    const kept = known.get(files);
    const own = byHash.get(hash) ?? (kept?.prints === prints ? kept.facts : read());
    known.set(files, { prints, facts: own });
    byHash.set(hash, own);
    facts.set(candidate, { ...own, faults: { isUnusable: status !== 'ranked', findings } });
  }
  return { facts, features: featuresOf([...facts.values()], terms) };
}
