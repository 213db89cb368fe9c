import type { EvidenceKind } from '../kind';
import { isExamined } from './contracts/pairs';
import { describeReview } from './describe';
import type { Criterion } from './finding';
import { inspectAll, type Inspection } from './inspect';
import { changesNoCode } from './no-code';
import type { ReviewedFile } from './reviewed-file';

export interface Reviewed extends Inspection {
  hasNoCode?: boolean;
  unexamined?: Criterion[];
}

/** What the rules find by reading. Findings move the chance only through the verifier, which reads them. */
export const review: EvidenceKind<null, Reviewed> = {
  name: 'review',

  async gather({ issue, candidates, tools, request }) {
    const of = new Map<string, Reviewed>();
    for (const [{ id, files = [], edit }, inspection] of await inspectAll(issue, candidates, tools, request))
      of.set(id, { ...inspection, hasNoCode: edit && changesNoCode(files, edit), unexamined: unexaminedIn(files) });
    return { ofGroup: null, of };
  },

  weigh(own) {
    if (!own) return {};
    const { findings, impact, notes, hasNoCode, unexamined } = own;
    return { reports: { findings, impact }, notes, unexamined, isOut: hasNoCode ? 'changes no code' : undefined };
  },

  describe: describeReview,
};

function unexaminedIn(files: readonly ReviewedFile[]): Criterion[] {
  const source = files.filter(({ role }) => role === 'source');
  const code = source.filter(({ language }) => language);
  if (source.length > 0 && code.length === 0) return ['approach', 'precision', 'side-effects', 'consistency'];
  return code.every(isExamined) ? [] : ['side-effects'];
}
