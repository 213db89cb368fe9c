import type { ExpectedOutcome, Expected } from '../apply/regression';
import type { RankedCase } from '../case/case-record';
import type { Answer, Distinction } from '../evidence/distinction';
import { textOf } from '../evidence/probes/script';
import { REDACTED } from '../support/redact';
import { excerpt, listOf } from '../support/text';
import { distinctionsIn } from '../verdict/decide';

/**
 * What the answers and the issue want of the patch that is about to be applied, where it can be a test.
 * `ids` name its candidates in the ranking. One that has changed since it was ranked has no id there.
 */
export function expectedOf(
  record: RankedCase,
  answers: readonly Answer[],
  ids: readonly (string | undefined)[],
): Expected {
  const distinctions = distinctionsIn(record.result.testimony);
  const stated = distinctions.filter(({ key }) => !answers.some((one) => one.key === key)).flatMap(statedBy);
  const expected: Expected = { outcomes: [], notes: [] };
  for (const { key, code, probe, wanted } of [...stated, ...answers]) {
    if (typeof wanted === 'string') continue;
    const name = excerpt(code.replace(/\s*\n\s*/g, ' '), 80);
    const { outcomes: given, base } = distinctions.find((one) => one.key === key) ?? {};
    const results = ids.map((id) => ({ id, outcome: id === undefined ? undefined : given?.get(id) }));
    const against = results.flatMap(({ id = '', outcome }) =>
      outcome && textOf(outcome) !== textOf(wanted) ? id : [],
    );
    const leaveOut = (why: string): number => expected.notes.push(`No test is written for ${name}: ${why}.`);
    if (against.length > 0) leaveOut(`${listOf(against)} ${against.length > 1 ? 'go' : 'goes'} against what is wanted`);
    else if (!probe) leaveOut("it is a candidate's own test");
    else if (JSON.stringify([probe.script, wanted]).includes(REDACTED)) leaveOut('it holds what may be a secret');
    else {
      const { language, script } = probe;
      const unwanted =
        given && [...given.values(), ...(base ? [base] : [])].filter((one) => textOf(one) !== textOf(wanted));
      const wasRun = results.every(({ outcome }) => outcome);
      expected.outcomes.push({ language, script, outcome: wanted, unwanted, wasRun });
    }
  }
  return expected;
}

function statedBy({ key, code, probe, outcomes, wanted }: Distinction): (Pick<Answer, 'key' | 'code' | 'probe'> & {
  wanted: ExpectedOutcome['outcome'];
})[] {
  const outcome = [...outcomes.values()].find((one) => textOf(one) === wanted);
  return outcome ? [{ key, code, probe, wanted: outcome }] : [];
}
