import type { Assessment } from '../review/assessment';
import type { Control } from '../../support/progress';
import { editFactsOf, type EditFacts } from './edit-facts';
import { weighedFindings } from './faults';
import { issueTermsOf, type IssueTerms } from './issue-terms';
import type { Examined } from '../examine';
import { inspectAll, type Inspection, type ReviewTools } from '../review/inspect';
import { compareText } from '../../support/text';

/** All that the verifier is told of a group. Only readable candidates have entries. */
export interface Evidence {
  terms: IssueTerms;
  facts: Map<Examined, EditFacts>;
  assessments: Map<Examined, Assessment>;
}

/** Reads and reviews each candidate's edit. Ranking, rewards and training all come through here. */
export async function gatherEvidence(
  examined: readonly Examined[],
  { issue, dismissed = new Set(), trial }: Pick<Inspection, 'issue'> & Partial<Omit<Inspection, 'edits'>>,
  tools: ReviewTools,
  control: Control,
): Promise<Evidence> {
  const terms = issueTermsOf(issue);
  const byHash = new Map<string, EditFacts>();
  const facts = new Map<Examined, EditFacts>();
  // A fixed order makes the result independent of the order given, to the last bit.
  const ordered = examined.toSorted((a, b) => compareText(a.hash ?? '', b.hash ?? '') || compareText(a.id, b.id));
  for (const candidate of ordered) {
    const { patch, hash } = candidate;
    if (!patch || !hash) continue;
    const own = byHash.get(hash) ?? editFactsOf(patch, terms);
    byHash.set(hash, own);
    facts.set(candidate, own);
  }
  const edits = new Map([...facts].map(([candidate, { edit }]) => [candidate, edit]));
  const assessments = await inspectAll({ issue, edits, dismissed, trial }, tools, control);
  for (const [candidate, own] of facts) {
    const findings = weighedFindings(assessments.get(candidate)?.findings ?? [], candidate.files ?? []);
    facts.set(candidate, { ...own, faults: { isUnusable: candidate.status !== 'ranked', findings } });
  }
  return { terms, facts, assessments };
}
