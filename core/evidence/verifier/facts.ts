import { sourceEditOf } from '../../agreement/source-edit';
import type { Examined } from '../examine';
import type { Finding } from '../review/finding';
import { editFactsOf, type EditFacts } from './edit-facts';
import { essenceOf } from './essence';
import { weighedFindings } from './faults';
import { featuresOf, type GroupFeatures } from './features';
import { issueTermsOf } from './issue-terms';

/**
 * All that the verifier is told of a group, in rankings, rewards and training alike. Only readable candidates have
 * entries. One that does not apply still counts as a vote for its approach.
 */
export function verifierInput(
  issue: string,
  candidates: readonly Examined[],
  findingsOf: (candidate: Examined) => readonly Finding[] | undefined,
): { facts: Map<Examined, EditFacts>; features: GroupFeatures } {
  const terms = issueTermsOf(issue);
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
    const own = byHash.get(hash) ?? read();
    byHash.set(hash, own);
    facts.set(candidate, { ...own, faults: { isUnusable: status !== 'ranked', findings } });
  }
  return { facts, features: featuresOf([...facts.values()], terms) };
}
