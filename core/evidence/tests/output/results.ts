export type TestStatus = 'passed' | 'failed' | 'skipped';

export interface TestResult {
  status: TestStatus;
  /** Why it failed, as far as the runner says. */
  message?: string;
  /** Stands for a file, package or command that failed as a whole, whose tests may not have run. */
  isWhole?: boolean;
}

/** What a runner's output says. */
export class Results {
  readonly tests = new Map<string, TestResult>();
  /** From the runner's own totals. Some name only the tests that fail. Absent if no total was seen. */
  passedInTotal?: number;
  /** It stopped at a failure, so a test that is missing may not have been tried. */
  isPartial = false;
  /** Its totals hold more failures than it named. */
  hasUnnamedFailures = false;
  private readonly occurrences = new Map<string, number>();

  /** For a test that the output may mention again. A failure is never overwritten. */
  note(name: string, result: TestResult): TestResult {
    const known = this.tests.get(name);
    if (known?.status === 'failed') return known;
    this.tests.set(name, result);
    return result;
  }

  /** For output that mentions each test once, where a name seen before is another test. */
  add(name: string, result: TestResult): TestResult {
    const count = (this.occurrences.get(name) ?? 0) + 1;
    this.occurrences.set(name, count);
    return this.note(count > 1 ? `${name} (${count})` : name, result);
  }

  countPassed(count: number): void {
    this.passedInTotal = (this.passedInTotal ?? 0) + count;
  }
}

/** Takes lines of bounded length, and finds nothing in the output of another runner. */
export type Reader = (lines: readonly string[], results: Results) => void;

const LONGEST_MESSAGE = 4000;

export function explain(result: TestResult | undefined, line: string): void {
  if (result?.status !== 'failed' || !line.trim()) return;
  result.message = `${result.message ?? ''}${line.trim()}\n`.slice(-LONGEST_MESSAGE);
}

/** The 3 of "1 failed, 3 passed". */
export function countBefore(word: string, line: string): number {
  return Number(new RegExp(String.raw`\b(\d{1,9}) ${word}\b`).exec(line)?.[1] ?? 0);
}
