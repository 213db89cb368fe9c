import { countBefore, explain, type Reader, type TestResult, type TestStatus } from './results';

// The outcome, the time, how far the run has got, the binary and the test.
const RESULT = /^ *(?:TRY \d+ )?([A-Z][A-Z +-]*?)(?: \d+\/\d+)? \[[ \d.s]+\] +(?:\([ \d/─-]+\) +)?(\S+) +(\S.*)$/;
const SUMMARY = /^ +Summary \[[ \d.s]+\] (\d+)(?:\/(\d+))? tests? run: (.*)/;
const NO_OUTCOME = /^(START|RETRY|DELAY|SLOW|TERMINATING|SETUP)/;
const STATUS: Record<string, TestStatus> = {
  PASS: 'passed',
  LEAK: 'passed',
  FLAKY: 'passed',
  'TIMEOUT-PASS': 'passed',
  TMPASS: 'passed',
  SKIP: 'skipped',
};

export function isNextestStart(line: string): boolean {
  return /^ +Starting \d+ tests? across \d+ binar/.test(line);
}

export function isNextestSummary(line: string): boolean {
  return SUMMARY.test(line);
}

export const readNextest: Reader = (lines, results) => {
  if (!lines.some(isNextestStart)) return;
  // A test may be tried again, and its last outcome is the one that nextest goes by.
  const tests = new Map<string, TestResult>();
  let current: TestResult | undefined;
  results.countPassed(0);
  for (const line of lines) {
    const [, word, binary, name] = RESULT.exec(line) ?? [];
    const [, ran, planned, counts] = SUMMARY.exec(line) ?? [];
    if (word && binary && name && !NO_OUTCOME.test(word)) {
      const [key, status] = [`${binary} > ${name}`, STATUS[word] ?? 'failed'];
      const known = tests.get(key);
      current = known?.status === status ? undefined : { status };
      if (current) tests.set(key, current);
    } else if (counts) {
      results.countPassed(countBefore('passed', counts));
      results.isPartial ||= planned !== undefined && planned !== ran;
      current = undefined;
    } else if (/^ *(stack backtrace:|Cancell?ing due to)/.test(line)) current = undefined;
    else explain(current, line);
  }
  for (const [name, result] of tests) results.note(name, result);
};
