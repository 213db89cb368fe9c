import { explain, type Reader, type Results, type TestResult, type TestStatus } from './results';

interface Entry {
  path: string[];
  status: TestStatus;
  message?: string;
}

const TOTAL = /^ {2}(\d+) passing(?: \(\d+\w+\))?$/;
const TEST = /^((?: {2})+)(?:([✔✓√])|-|(\d+)\)) (.+)/;
const DURATION = /( \(\d+ms\))+$|: \d+ms$/;
const HOOK = /"(before|after) (all|each)" hook/;
// Tests print between the titles. These are the indented lines of stack traces and objects.
const PRINTED = /^ +(at .*(:\d+\)?|<anonymous>\))$|[}\]]|[\w$'"]+: ['"\d[{])|[,{[]$/;

/** Mocha lists its tests, gives its totals, and then goes through the failures by number. */
export const readMocha: Reader = (lines, results) => {
  let start = 0;
  for (const [index, line] of lines.entries()) {
    const passing = TOTAL.exec(line)?.[1];
    if (passing === undefined) continue;
    const { entries, failures } = readList(lines.slice(start, index));
    const last = entries.at(-1);
    const { failing, end } = readRecap(lines, index + 1, failures, entries);
    record(entries, Number(passing), results);
    results.hasUnnamedFailures ||= failures.length < failing;
    // That is all there is to see of --bail.
    results.isPartial ||= failing === 1 && last?.status !== 'passed' && last?.status !== 'skipped';
    start = end;
  }
};

function readList(lines: readonly string[]): { entries: Entry[]; failures: Entry[] } {
  const [entries, failures]: [Entry[], Entry[]] = [[], []];
  let groups: string[] = [];
  let opened: (string | undefined)[] = [];
  for (const [index, line] of lines.entries()) {
    const [, indent, tick, number, title = ''] = TEST.exec(line) ?? [];
    if (indent && (number === undefined || Number(number) === failures.length + 1)) {
      const depth = indent.length / 2 - 1;
      groups = Array.from({ length: depth }, (_, level) => opened[level] ?? groups[level] ?? '');
      const status = tick ? 'passed' : number ? 'failed' : 'skipped';
      const entry: Entry = { path: [...groups, title], status };
      entries.push(entry);
      if (number) failures.push(entry);
      opened = [];
    } else if (/^( {2})+\S/.test(line) && !PRINTED.test(line)) {
      const level = line.search(/\S/) / 2 - 1;
      // A title comes before what its tests print, and a blank line comes before a new outermost one.
      if (level === 0 && lines[index - 1] === '') opened = [line.trim()];
      else if (level > 0 || groups.length === 0) opened[level] ??= line.trim();
    }
  }
  return { entries, failures };
}

/** Adds each failure's reason, and those that the reporter did not list. Returns where the last one begins. */
function readRecap(
  lines: readonly string[],
  from: number,
  failures: Entry[],
  entries: Entry[],
): { failing: number; end: number } {
  const failing = Number(/^ {2}(\d+) failing$/m.exec(lines.slice(from, from + 2).join('\n'))?.[1] ?? 0);
  let [seen, end] = [0, from];
  let failure: Entry | undefined;
  for (let index = from; failing > 0 && index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (TOTAL.test(line) || (seen === failing && (/^ {0,2}\S/.test(line) || /^ +at /.test(line)))) break;
    if (seen < failing && line.startsWith(`  ${seen + 1}) `)) {
      const path = [line.replace(/^ +\d+\) /, '')];
      while (!lines[index]?.endsWith(':') && lines[index + 1]) path.push(lines[++index]?.trim() ?? '');
      failure = failures[seen++];
      if (!failure) {
        failure = { path: [...path.slice(0, -1), path.at(-1)?.replace(/:$/, '') ?? ''], status: 'failed' };
        failures.push(failure);
        entries.push(failure);
      }
    } else explain(failure, line);
    end = index + 1;
  }
  return { failing, end };
}

function record(entries: readonly Entry[], passing: number, results: Results): void {
  // If the ticks do not add up, something else printed some, and only the total can be trusted.
  const areTicksSound = entries.filter(({ status }) => status === 'passed').length === passing;
  for (const { path, status, message } of entries) {
    if (status === 'passed' && !areTicksSound) continue;
    const name = path.filter(Boolean).join(' > ').replace(DURATION, '');
    const result: TestResult = { status, message, isWhole: status === 'failed' && HOOK.test(name) };
    results.add(name, result);
  }
  results.countPassed(passing);
}
