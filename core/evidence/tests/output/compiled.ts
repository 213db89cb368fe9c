import * as z from 'zod/mini';
import { isNextestStart, isNextestSummary } from './nextest';
import { countBefore, explain, type Reader, type TestResult, type TestStatus } from './results';

const GO_STATUS: Record<string, TestStatus> = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' };
const goEvent = z.object({ Package: z.string(), Output: z.string() });

/** Go names the package after its tests. */
export const readGo: Reader = (lines, results) => {
  let pending: [string, TestResult][] = [];
  let said = new Map<string, TestResult>();
  let current: TestResult | undefined;
  const resultOf = (name: string): TestResult => {
    const result = said.get(name) ?? { status: 'failed' };
    said.set(name, result);
    return result;
  };
  for (const line of withoutGoJson(lines)) {
    const started = /^=== (?:RUN|CONT|NAME) +(\S+)/.exec(line)?.[1];
    const [, word, name] = /^--- (PASS|FAIL|SKIP): (\S+) \(\d/.exec(line.trimStart()) ?? [];
    const [, verdict, unit] = /^(ok|FAIL) *\t(\S+)/.exec(line) ?? [];
    if (started) current = resultOf(started);
    else if (word && name) {
      current = Object.assign(resultOf(name), { status: GO_STATUS[word] });
      pending.push([name, current]);
    } else if (verdict && unit) {
      for (const [test, result] of pending) results.note(`${unit} > ${test}`, result);
      if (verdict === 'FAIL' && !pending.some(([, { status }]) => status === 'failed')) {
        results.note(unit, { status: 'failed', isWhole: true });
      }
      [pending, said, current] = [[], new Map<string, TestResult>(), undefined];
    } else explain(current, line);
  }
};

/** `go test -json` wraps each line of the usual output, and mixes those of packages that run at once. */
function withoutGoJson(lines: readonly string[]): string[] {
  const byPackage = new Map<string, string[]>();
  for (const line of lines) {
    const event = line.startsWith('{"Time"') ? goEvent.safeParse(parseJson(line)).data : undefined;
    const output = byPackage.get(event?.Package ?? '') ?? [];
    byPackage.set(event?.Package ?? '', output);
    output.push(event?.Output.trimEnd() ?? line);
  }
  return [...byPackage.values()].flat();
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined; // The line was cut.
  }
}

const CARGO_STATUS: Record<string, TestStatus> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

export const readCargo: Reader = (lines, results) => {
  let target = '';
  let failure: TestResult | undefined;
  let isInNextest = false;
  const seen = new Map<string, TestResult>();
  for (const line of lines) {
    // nextest repeats what the harness printed for each failure.
    isInNextest = isNextestStart(line) || (isInNextest && !isNextestSummary(line));
    if (isInNextest) continue;
    // Cargo stops at the first binary that fails. With --no-fail-fast it goes on, and sums them up.
    if (line.startsWith('error: test failed, to rerun')) results.isPartial = true;
    else if (/^error: \d+ targets? failed/.test(line)) results.isPartial = false;
    const [, binary, crate] = /^ +(?:Running .*[\\/](\w+)-[\da-f]{16}(?:\.exe)?\)?$|Doc-tests (\S+))/.exec(line) ?? [];
    const [, name, word = ''] = /^test (.+) \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? [];
    const explained = /^---- (.+) stdout ----$/.exec(line)?.[1];
    // A documentation test is named by its line, which any edit above it changes.
    const record = (test: string, status: TestStatus): TestResult => {
      const result =
        seen.get(test) ?? results.add(target + test.replace(/ \(line \d+\)| - should panic$/g, ''), { status });
      seen.set(test.replace(/ - should panic$/, ''), result);
      return result;
    };
    if (binary ?? crate) target = `${binary ?? crate ?? ''} > `;
    else if (name) record(name, CARGO_STATUS[word] ?? 'failed');
    else if (explained) failure = record(explained, 'failed');
    else if (line.startsWith('test result: ')) {
      results.countPassed(countBefore('passed', line));
      seen.clear();
      failure = undefined;
    } else explain(failure, line);
  }
};
