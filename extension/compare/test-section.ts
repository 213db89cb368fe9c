import type { Comparison, CrossExaminedTest, CrossResult, RankedCandidate, Ranking } from '../../server/protocol';
import { countOf } from '../ui/plain-text';
import { checkWords, RESULT_SIGNS, RESULT_WORDS, resultFor, testGroups, verdictWords } from '../tests/trial-words';
import { isFilled, missing, rowOver, shortened } from './evidence-sections';
import type { Action, Entry, Section, SheetRow } from './sheet';

const TONES: Record<CrossResult, Entry['tone']> = {
  passed: 'good',
  failed: 'bad',
  unfit: 'quiet',
  flaky: 'warning',
  'not-run': 'quiet',
};
const SHOW_OUTPUT: Action = { kind: 'command', name: 'showTrial' };
const RUN_TESTS: Action = { kind: 'command', name: 'runTests' };
const MOST_TESTS = 30;

function resultEntry(result: CrossResult, action: Action): Entry {
  return { sign: RESULT_SIGNS[result], text: RESULT_WORDS[result], tone: TONES[result], action };
}

export function outcomeRow(candidates: readonly RankedCandidate[], { trial }: Ranking): SheetRow {
  const label = trial && !trial.options.test ? 'Checks' : 'Tests';
  return rowOver(candidates, label, ({ trial: own }) => [
    own ? { ...resultEntry(own.outcome, SHOW_OUTPUT), detail: own.summary } : missing(RESULT_WORDS['not-run']),
  ]);
}

export function testSection(
  candidates: readonly RankedCandidate[],
  { trial }: Ranking,
  comparison: Comparison,
  canRun: boolean,
): Section {
  const title = 'Test matrix';
  if (!trial) {
    const offer = canRun ? { label: 'Run Tests…', action: RUN_TESTS } : undefined;
    return { title, hint: 'No tests have been run on the candidates as they are now.', offer, rows: [] };
  }
  const { crossExamination = [], options } = trial;
  const telling = crossExamination.toSorted((a, b) => Number(b.verdict === 'splits') - Number(a.verdict === 'splits'));
  const checks = (options.checks ?? []).map((command) =>
    rowOver(candidates, command, (candidate) => {
      const check = candidate.trial?.checks?.find((one) => one.command === command);
      return [check ? { ...resultEntry(check.outcome, SHOW_OUTPUT), text: checkWords(check) } : missing('not run')];
    }),
  );
  const against = rowOver(candidates, 'Against the base', ({ trial: own }) =>
    // Failures of rivals' tests have rows of their own.
    (own ? testGroups({ ...own, failsRivals: [] }) : []).map(({ title: name, tests, result }) => ({
      ...resultEntry(result, SHOW_OUTPUT),
      text: `${name}: ${tests.length}`,
      detail: shortened(tests.map(shortNameOf).join(', '), 100),
    })),
  );
  const more = telling.length > MOST_TESTS ? ` Not shown: ${countOf(telling.length - MOST_TESTS, 'more test')}.` : '';
  return {
    title,
    hint: telling.length
      ? `Each one's new tests, run on all. Those that fail on the base and split the candidates count.${more}`
      : 'No test by a candidate was run against its rivals.',
    offer: { label: 'Show Output', action: SHOW_OUTPUT },
    rows: [
      ...telling.slice(0, MOST_TESTS).map((test) => crossRow(test, candidates, comparison)),
      ...[against].filter(isFilled),
      ...checks,
    ],
  };
}

function crossRow(test: CrossExaminedTest, candidates: readonly RankedCandidate[], comparison: Comparison): SheetRow {
  const author = candidates.find(({ id, identicalTo }) => [id, ...identicalTo].includes(test.author));
  const action = (author && sourceOf(test.test, author.id, comparison)) ?? SHOW_OUTPUT;
  const facts = [`by ${test.author} · base: ${RESULT_WORDS[test.base]}`, verdictWords(test)];
  return {
    ...rowOver(candidates, shortNameOf(test.test), (candidate) => [resultEntry(resultFor(test, candidate), action)]),
    key: JSON.stringify([test.author, test.test]),
    kind: 'test',
    details: facts.map((text) => ({ text, tone: 'quiet' })),
  };
}

/** A runner's name for a test ends with that of its function, or with the title in its first line. */
function shortNameOf(test: string): string {
  const last = test.split(/::| [>›] /).at(-1) ?? '';
  return /^[\w.$/]+$/.test(last) ? (last.split('.').at(-1) ?? '') : last;
}

function sourceOf(test: string, id: string, { files, hunks }: Comparison): Action | undefined {
  const name = shortNameOf(test.replace(/\[.*\]$/, ''));
  for (const { path, places } of files) {
    const edit = places.find(({ function_name }) => function_name === name)?.edits.find((one) => one.id === id);
    if (edit) return { kind: 'open', id, path, line: edit.line };
  }
  for (const { path, newStart, added } of hunks.filter(({ candidate }) => candidate === id)) {
    const index = added.findIndex((text) => text.includes(name));
    if (name && index !== -1) return { kind: 'open', id, path, line: newStart + index };
  }
  return undefined;
}
