import { countBefore, explain, type Reader, type TestResult, type TestStatus } from './results';

const MARKS: Record<string, TestStatus> = {
  '✓': 'passed',
  '√': 'passed',
  '✔': 'passed',
  '✕': 'failed',
  '×': 'failed',
  '✖': 'failed',
};
const DURATION = / \(?\d[\d.]* ?m?s\)?$/;

const statusOf = (mark: string): TestStatus => MARKS[mark] ?? 'skipped';
const indentOf = (line: string): number => line.length - line.trimStart().length;

export const readJest: Reader = (lines, results) => {
  let file: string | undefined;
  let groups: string[] = [];
  let failure: TestResult | undefined;
  let isInList = false;
  for (const line of lines) {
    const header = /^(?:PASS|FAIL) (?:\S+ )??(\S+\.[cm]?[jt]sx?)(?: \([\d.]+ m?s.*\))?$/.exec(line)?.[1];
    if (header) [file, groups, failure, isInList] = [header.replace(/^\.\//, ''), [], undefined, true];
    else if (/^Tests: +\d/.test(line)) {
      results.countPassed(countBefore('passed', line));
      [file, failure] = [undefined, undefined];
    } else if (file && line.startsWith('  ● ')) {
      const title = line.slice(4).replaceAll(' › ', ' > ');
      const isWhole = title === 'Test suite failed to run';
      failure =
        title === 'Console'
          ? undefined
          : results.note(isWhole ? file : `${file} > ${title}`, { status: 'failed', isWhole });
      isInList = false;
    } else if (file && isInList && line.startsWith('  ')) {
      const [, mark, title = ''] = /^([✓√✕×○✎]) (?:(?<=[○✎] )(?:skipped|todo) )?(.*)/.exec(line.trim()) ?? [];
      groups = groups.slice(0, indentOf(line) / 2 - 1);
      if (mark) results.note([file, ...groups, title.replace(DURATION, '')].join(' > '), { status: statusOf(mark) });
      else groups.push(line.trim());
    } else {
      isInList = false;
      explain(failure, line);
    }
  }
};

export const readVitest: Reader = (lines, results) => {
  let failure: TestResult | undefined;
  for (const line of lines) {
    const failed = /^ FAIL {2}(.+)/.exec(line)?.[1];
    const [, mark, title] = /^ ([✓×↓□]) ((?:\S+ )?\S+ > .+)/.exec(line) ?? [];
    if (failed) {
      const name = failed.replace(/ \[ \S+ \]$/, '');
      failure = results.note(name, { status: 'failed', isWhole: !name.includes(' > ') });
    } else if (mark && title) results.note(title.replace(DURATION, ''), { status: statusOf(mark) });
    else if (/^ +Tests {2}(\d|no tests)/.test(line)) results.countPassed(countBefore('passed', line));
    else if (line.startsWith('⎯')) failure = undefined;
    else explain(failure, line);
  }
};

/** What `node --test` prints in place of TAP from Node 23 on. */
export const readNodeSpec: Reader = (lines, results) => {
  if (!lines.some((line) => line.startsWith('ℹ tests '))) return;
  let groups: string[] = [];
  let isInRecap = false;
  let failure: TestResult | undefined;
  const failures = new Map<string, TestResult>();
  for (const line of lines) {
    const [, mark, rest = ''] = /^([▶✔✖﹣⚠]) (.*)/.exec(line.trimStart()) ?? [];
    const title = rest.replace(/ \([\d.]+ms\)( # .*)?$/, '');
    const depth = indentOf(line) / 2;
    const passed = /^ℹ pass (\d+)/.exec(line)?.[1];
    if (passed) results.countPassed(Number(passed));
    if (!mark) explain(failure, line);
    else if (title === 'failing tests:') isInRecap = true;
    else if (isInRecap && mark === '✖') failure = failures.get(title);
    else if (groups[depth] === title && title !== rest) groups = groups.slice(0, depth);
    else if (mark === '▶') groups = [...groups.slice(0, depth), title];
    else {
      const status = /ms\) # /.test(rest) ? 'skipped' : statusOf(mark);
      const isWhole = depth === 0 && status === 'failed' && /\.[cm]?[jt]s$/.test(title);
      failure = results.add([...groups.slice(0, depth), title].join(' > '), { status, isWhole });
      failures.set(title, failure);
      isInRecap = false;
    }
  }
};
