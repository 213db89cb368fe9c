import { plural } from '../../../support/text';
import { brokenCalls } from '../contracts/callers';
import { edgeShifts } from '../contracts/edges';
import { errorShifts } from '../contracts/errors';
import { pairsOf } from '../contracts/pairs';
import { resultShifts } from '../contracts/results';
import type { Comparison } from '../contracts/shift';
import { mutationShifts, stateShifts } from '../contracts/writes';
import { claimsNoChange } from '../intent';
import type { Hit, Rule, Subject } from '../rule';

const GRADING = 'It is information where a fix may intend it and no caller breaks.';

function contractRule(name: string, what: string, compare: Comparison): Rule {
  return {
    name,
    criterion: 'side-effects',
    severity: 'warning',
    summary: `${what} ${GRADING}`,
    check: (subject) => hitsOf(subject, compare),
  };
}

async function hitsOf(subject: Subject, compare: Comparison): Promise<Hit[]> {
  const { issue } = subject;
  const hits: Hit[] = [];
  for (const pair of pairsOf(subject)) {
    const { file, after } = pair;
    const { fullName, line: first, endLine } = after.definition;
    for (const shift of await pair.shiftsBy(compare)) {
      const related = await brokenCalls(shift, after, subject);
      const isUnasked = claimsNoChange(issue) || related.length > 0 || shift.excusedBy?.test(issue) === false;
      const edited =
        file.runs.find(({ line, added }) => first <= line + added.length && line <= endLine)?.line ?? first;
      hits.push({
        file,
        line: shift.at ? after.tree.lineOf(shift.at) : Math.max(first, edited),
        message: `\`${fullName}\` ${shift.says}.${related.length > 0 ? ` That breaks ${plural(related.length, 'call')}.` : ''}`,
        severity: isUnasked ? 'warning' : 'info',
        related: related.length > 0 ? related : undefined,
      });
    }
  }
  return hits;
}

export const CONTRACT_RULES = [
  contractRule('changed-errors', 'A function raises or catches other errors than before.', errorShifts),
  contractRule('changed-result', 'A function returns another kind of value, or becomes async or lazy.', resultShifts),
  contractRule('changed-edge', 'A default, a bound, or the test for a missing value changes.', edgeShifts),
  contractRule('new-mutation', "A function starts to change its caller's argument.", mutationShifts),
  contractRule('new-shared-state', 'A function starts to write to shared, class-level or cached state.', stateShifts),
];
