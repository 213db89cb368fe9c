import { readCargo, readGo } from './compiled';
import { readJest, readNodeSpec, readVitest } from './javascript';
import { readJunit } from './junit';
import { readMocha } from './mocha';
import { readNextest } from './nextest';
import { readPytest, readUnittest } from './python';
import { Results, type TestResult } from './results';
import { readTap } from './tap';

export interface TestOutput {
  tests: Map<string, TestResult>;
  /** Tests that the runner counts as passed without naming them. */
  unnamedPasses: number;
  /** False if no runner was recognised, so that only the exit status is known. */
  isRecognised: boolean;
  /** The runner stopped at a failure or answered from a cache, so a test that is missing says nothing. */
  isPartial: boolean;
  hasUnnamedFailures: boolean;
}

const READERS = [
  readTap,
  readPytest,
  readUnittest,
  readJest,
  readVitest,
  readNodeSpec,
  readMocha,
  readGo,
  readCargo,
  readNextest,
];
// Build tools, on tests that they did not run.
const LEFT_OUT = [
  /^> Task \S*:\w*[tT]est (UP-TO-DATE|FROM-CACHE)$/,
  /^ok +\t\S+\t\(cached\)/,
  /^\[INFO\] (Skipping plugin execution \(cached\): surefire|.+ \.+ ?SKIPPED$)/,
  /^\S+: cache hit, suppressing logs/,
  /^Nx read the output from the cache/,
];
// With lines this short, no pattern can take long over one.
const LONGEST_LINE = 1000;
// pnpm and Turborepo mix the output of packages, and put the package and script before each line.
const PACKAGE_PREFIX = /^(?:([\w@./-]+) [\w:-]+?|([\w@/.-]+):[\w:-]+?):(?: |$)/;
const NX_HEADING = /^(?:::group::)?\S{1,2} +(?:> )?nx run "?([\w@./-]+):/;

function linesOf(output: string): string[] {
  return output.split(/\r\n?|\n/).map((line) => line.slice(0, LONGEST_LINE).trimEnd());
}

/** The lines of each workspace package. Those of the command itself are under the empty name. */
export function linesByPackage(output: string): Map<string, string[]> {
  const lines = linesOf(output);
  // Both announce each script first, which tells their prefixes from a test's own words.
  const announced = new Set(
    lines.flatMap((line) => /^([\w@./-]+) [\w:-]+\$ |^([\w@/.-]+):[\w:-]+: cache /.exec(line)?.slice(1) ?? []),
  );
  const packages = new Map<string, string[]>();
  let section = '';
  for (const line of lines) {
    // Nx prints each project's output whole, under a heading.
    section = line.startsWith(' NX ') ? '' : (NX_HEADING.exec(line)?.[1] ?? section);
    const [prefix = '', byPnpm, byTurbo] = PACKAGE_PREFIX.exec(line) ?? [];
    const owner = byPnpm ?? byTurbo;
    const isPrefixed = owner !== undefined && announced.has(owner);
    const name = isPrefixed ? owner : section;
    const own = packages.get(name) ?? [];
    packages.set(name, own);
    own.push(isPrefixed ? line.slice(prefix.length) : line);
  }
  return packages;
}

/** `reports` are the XML files that the run wrote. Where one is JUnit's, it is trusted over the output. */
export function readTestOutput(output: string, reports: readonly string[] = []): TestOutput {
  const printed = [...linesByPackage(output)].flatMap(([name, lines]) =>
    READERS.map((reader): [string, Results] => {
      const results = new Results();
      reader(lines, results);
      return [name && `${name} > `, results];
    }),
  );
  const [written, said] = [fromJunit(reports), merge(printed)];
  // Printed XML comes last, because a test of another runner may print some too.
  const best = written.isRecognised ? written : said.isRecognised ? said : fromJunit([output]);
  const isLeftOut = linesOf(output).some((line) => LEFT_OUT.some((pattern) => pattern.test(line)));
  return { ...best, isPartial: said.isPartial || isLeftOut };
}

function fromJunit(texts: readonly string[]): TestOutput {
  const results = new Results();
  for (const text of texts) readJunit(text, results);
  return merge([['', results]]);
}

function merge(read: readonly [prefix: string, results: Results][]): TestOutput {
  const whole: TestOutput = {
    tests: new Map(),
    unnamedPasses: 0,
    isRecognised: false,
    isPartial: read.some(([, { isPartial }]) => isPartial),
    hasUnnamedFailures: read.some(([, { hasUnnamedFailures }]) => hasUnnamedFailures),
  };
  for (const [prefix, { tests, passedInTotal }] of read) {
    for (const [name, result] of tests) whole.tests.set(prefix + name, result);
    const named = [...tests.values()].filter(({ status }) => status === 'passed').length;
    whole.unnamedPasses += Math.max(0, (passedInTotal ?? 0) - named);
    whole.isRecognised ||= tests.size > 0 || passedInTotal !== undefined;
  }
  return whole;
}
