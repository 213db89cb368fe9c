import type { EvidenceKind } from '../kind';
import { describeReview } from './describe';
import { inspectAll, type Inspection } from './inspect';
import { changesNoCode } from './no-code';

export interface Reviewed extends Inspection {
  hasNoCode?: boolean;
}

/** What the rules find by reading. Findings move the chance only through the verifier, which reads them. */
export const review: EvidenceKind<null, Reviewed> = {
  name: 'review',

  async gather({ issue, candidates, tools, request }) {
    const of = new Map<string, Reviewed>();
    for (const [{ id, files = [], edit }, inspection] of await inspectAll(issue, candidates, tools, request))
      of.set(id, { ...inspection, hasNoCode: edit && changesNoCode(files, edit) });
    return { ofGroup: null, of };
  },

  weigh(own) {
    if (!own) return {};
    const { findings, impact, notes, hasNoCode } = own;
    return { reports: { findings, impact }, notes, isOut: hasNoCode ? 'changes no code' : undefined };
  },

  describe: describeReview,
};
