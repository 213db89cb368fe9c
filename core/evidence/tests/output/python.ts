import { countBefore, explain, type Reader, type TestResult, type TestStatus } from './results';

const PYTEST_STATUS: Record<string, TestStatus> = {
  PASSED: 'passed',
  XPASS: 'passed',
  FAILED: 'failed',
  ERROR: 'failed',
  SKIPPED: 'skipped',
  XFAIL: 'skipped',
};
const PYTEST_PROGRESS = /^([^\s:]+::.+?) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?= |$)/;
const PYTEST_WORKER = /^\[gw\d+\] (?:\[[ \d/%]+\] )?(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS) (.+)/;
const PYTEST_SUMMARY = /^(PASSED|FAILED|ERROR) ([^\s:]+(?:::[^\s[]+(?:\[.*?\])?)?)(?: - (.*))?$/;
const PYTEST_TOTALS = /^(=+ )?(no tests ran|\d+ [a-z]+(, \d+ [a-z ]+)*) in \d[\d.]*(s| seconds)/;

// pytest 9 says SUBFAILED before a subtest's description, and the older plugin says SUBFAIL after it.
const SUBTEST_BEFORE_NAME =
  /^(?:\[gw\d+\] (?:\[[ \d/%]+\] )?)?(?:SUBFAILED.*?[\])]|(?:[[(].*?[\])] )?SUBFAIL) ([^\s:]+\.\w+::[^\s[]+(?:\[.*?\])?)(?: - (.*))?$/;
const SUBTEST_AFTER_NAME = /^([^\s:]+::.+?) (?:SUBFAILED\b|[[(].*[\])] SUBFAIL\b)/;

export const readPytest: Reader = (lines, results) => {
  let isInSummary = false;
  const newTally = (): Record<'passed' | 'failed' | 'withSubtests', Set<string>> & { subtests: [number, number] } => ({
    passed: new Set(),
    failed: new Set(),
    withSubtests: new Set(),
    subtests: [0, 0],
  });
  let tally = newTally();
  const note = (given: string, word: string): TestResult => {
    const name = given.replace(/ <- \S+$/, '').trim();
    if (word === 'PASSED') tally.passed.add(name);
    else if (word === 'FAILED') tally.failed.add(name);
    else if (word === 'SUBFAILED') {
      tally.withSubtests.add(name);
      tally.subtests[isInSummary ? 1 : 0]++;
    }
    return results.note(name, { status: PYTEST_STATUS[word] ?? 'failed', isWhole: !name.includes('::') });
  };
  const takeTotals = (line: string): void => {
    const { passed, failed, withSubtests, subtests } = tally;
    // pytest counts a test as passed although a subtest or its teardown failed.
    const miscounted = [...new Set([...passed, ...withSubtests])].filter(
      (name) => results.tests.get(name)?.status === 'failed' && !failed.has(name),
    );
    results.countPassed(Math.max(0, countBefore('passed', line) - miscounted.length));
    results.hasUnnamedFailures = countBefore('failed', line) > failed.size + Math.max(...subtests);
    tally = newTally();
  };
  for (const line of lines) {
    if (line.startsWith('=')) isInSummary = line.includes('short test summary info');
    if (/^=+ test session starts =+$/.test(line)) results.countPassed(0);
    if (/^!+ (xdist\S+ )?stopping after \d+ failures/.test(line)) results.isPartial = true;
    if (PYTEST_TOTALS.test(line)) takeTotals(line);
    const [, parent, reason = ''] =
      (line.includes('SUBFAIL') ? (SUBTEST_BEFORE_NAME.exec(line) ?? SUBTEST_AFTER_NAME.exec(line)) : null) ?? [];
    const [, word, name, message = ''] = (isInSummary ? PYTEST_SUMMARY : PYTEST_WORKER).exec(line) ?? [];
    if (word && name) explain(note(name, word), message);
    else if (parent) explain(note(parent, 'SUBFAILED'), reason);
    else {
      const [, test, status] = PYTEST_PROGRESS.exec(line) ?? [];
      if (test && status) note(test, status);
    }
  }
};

const UNITTEST_NAME = /^([\w.]+) \(([\w.]+)\)/;
const UNITTEST_ENDING = /(?:^| \.\.\. )(ok|FAIL|ERROR|skipped ['"]|expected failure|unexpected success)(?:$|(?<=['"]))/;
const UNITTEST_STATUS: Record<string, TestStatus> = { o: 'passed', s: 'skipped', e: 'skipped' };

/** Django's runner prints the same. */
export const readUnittest: Reader = (lines, results) => {
  let running: string | undefined;
  let failure: TestResult | undefined;
  let ran: number | undefined;
  // Its own count of failures takes in subtests and fixtures, which its count of tests does not.
  const failing = new Set<string>();
  const note = (name: string, status: TestStatus): TestResult => {
    const isFixture = /\.(setUp|tearDown)(Class|Module)$/.test(name);
    if (status === 'failed' && !isFixture) failing.add(name);
    return results.note(name, { status, isWhole: isFixture || name.startsWith('unittest.loader.') });
  };
  for (const line of lines) {
    const failed = unittestName(/^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.*)/.exec(line)?.[1] ?? '');
    const total = /^Ran (\d+) tests? in \d/.exec(line)?.[1];
    if (failed) [failure, running] = [note(failed, 'failed'), undefined];
    else if (total) [ran, failure, running] = [Number(total), undefined, undefined];
    else if (failure) explain(failure, line);
    else if (ran !== undefined && /^(OK|FAILED|NO TESTS RAN)\b/.test(line)) {
      const skipped = [...line.matchAll(/(?:skipped|expected failures)=(\d+)/g)].map(([, count]) => Number(count));
      results.countPassed(
        Math.max(
          0,
          skipped.reduce((left, count) => left - count, ran - failing.size),
        ),
      );
      failing.clear();
      ran = undefined;
    } else {
      // A test with failing subtests prints no ending, and the next one starts on its line.
      for (const part of line.split(' ... ')) running = unittestName(part) ?? running;
      const ending = UNITTEST_ENDING.exec(line)?.[1];
      if (!running || !ending) continue;
      note(running, UNITTEST_STATUS[ending.charAt(0)] ?? 'failed');
      running = undefined;
    }
  }
};

/** Python 3.11 began to repeat the method inside the brackets. */
export function unittestName(text: string): string | undefined {
  const [, method, owner] = UNITTEST_NAME.exec(text) ?? [];
  if (!method || !owner) return undefined;
  return owner.endsWith(`.${method}`) ? owner : `${owner}.${method}`;
}
