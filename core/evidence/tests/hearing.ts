import { availableParallelism } from 'node:os';
import { sameState, type FileChange } from '../../patch/tree';
import type { Control } from '../../support/progress';
import type { Checkout } from '../../checkout/checkout';
import type { Checkouts } from '../../checkout/checkouts';
import { runCheck } from './checks';
import { compareRepeats } from './compare';
import type { Defendant, Runs } from './runs';
import { inParallel } from '../../support/parallel';
import type { ShellResult } from '../../checkout/processes';
import type { TrialOptions } from '../../checkout/options';
import type { Files, Suites } from './suites';
import { failedSetup, namesWith, runTests, type TestRun } from './test-run';

export interface Hearing {
  /** Those whose tests run against the rivals. The others' run only against themselves and their base. */
  examiners: readonly Defendant[];
  /** The user's tests that the base lacks. */
  uncommitted: readonly FileChange[];
  suites: Suites;
  options: TrialOptions;
  control: Control;
  checkouts: Checkouts;
}

// Test runners use several cores themselves.
const MOST_AT_ONCE = 4;
type Suite = 'old' | 'uncommitted';

const RUNS_TO_CONFIRM = { broken: 3, fixed: 2 };

/** Runs everything on one base and its candidates, and records it in their `runs`. Returns advice for a base that the sandbox hindered. */
export async function hearBase(hearing: Hearing, group: readonly [Defendant, ...Defendant[]]): Promise<string[]> {
  const { options, checkouts } = hearing;
  const [{ baseRuns }] = group;
  const suites: Suite[] = hearing.uncommitted.every((change) => isNeeded(hearing, change))
    ? ['old']
    : ['old', 'uncommitted'];
  const open = async (name: string, changes: readonly FileChange[]): Promise<Stand> =>
    new Stand(hearing, await checkouts.open(options), name, changes);

  // The base stays open until its candidates have shown whether it must run again.
  let advice: string[] = [];
  let opening: Promise<Stand> | undefined;
  const base = (): Promise<Stand> =>
    (opening ??= open('the base', []).then(async (stand) => {
      for (const suite of suites) await stand.test(baseRuns[suite], suite);
      await stand.check(baseRuns);
      advice = [...stand.checkout.advice];
      return stand;
    }));
  const hearCandidate = async (defendant: Defendant): Promise<void> => {
    const { runs, candidate: own } = defendant;
    const stand = await open(own.id, own.changes);
    for (const suite of suites) {
      // Code that hangs would only hang again.
      if (runs.old[0]?.ending === 'timed-out') break;
      await stand.test(runs[suite], suite);
      await base();
      while (runs[suite].length < runsWanted(defendant, suite)) await stand.test(runs[suite], suite);
    }
    const authors = new Set([...hearing.examiners, ...(defendant.testChanges.length > 0 ? [defendant] : [])]);
    for (const author of authors) await stand.crossExamine(runs, author);
    await stand.check(runs);
    await stand.checkout.remove();
  };
  const hearAuthors = async (): Promise<void> => {
    const stand = await base();
    for (const author of group) if (author.testChanges.length > 0) await stand.crossExamine(baseRuns, author, false);
  };
  const jobs = [hearAuthors, ...group.map((defendant) => () => hearCandidate(defendant))];
  const atOnce = options.serial ? 1 : Math.min(MOST_AT_ONCE, Math.max(2, availableParallelism()));
  await inParallel(jobs, atOnce, (job) => job());

  const stand = await base();
  for (const suite of suites) {
    const runs = baseRuns[suite];
    while (runs[0]?.ending === 'finished' && group.some((one) => runs.length < runsWanted(one, suite))) {
      await stand.test(runs, suite);
    }
  }
  return advice;
}

/** A new file that the command names must be there in every run. */
function isNeeded({ suites }: Hearing, { path, before }: FileChange): boolean {
  return !before && suites.isNamed(path);
}

/** A difference from the base must repeat before it is believed. Time-outs cost too much to try again. */
function runsWanted({ runs, baseRuns }: Defendant, suite: Suite): number {
  if (runs[suite].length === 0 || runs[suite].some(({ ending }) => ending !== 'finished')) return 0;
  const { broken, fixed, stillFailing } = compareRepeats(baseRuns[suite], runs[suite], new Set());
  if (broken.length > 0) return RUNS_TO_CONFIRM.broken;
  return fixed.length + stillFailing.length > 0 ? RUNS_TO_CONFIRM.fixed : 0;
}

/** One version of the code in its checkout, into which anyone's tests can be put. */
class Stand {
  private readonly code: Files;
  private written: Files = new Map();
  private isSetUp = false;
  private setupFailure?: ShellResult;

  constructor(
    private readonly hearing: Hearing,
    readonly checkout: Checkout,
    private readonly name: string,
    private readonly changes: readonly FileChange[],
  ) {
    this.code = hearing.suites.codeOf(changes);
  }

  /** Adds a run of one of the user's suites, or of an author's tests. */
  async test(runs: TestRun[], tests: Suite | Defendant): Promise<void> {
    const { options, control, suites, uncommitted } = this.hearing;
    const { checkout } = this;
    const { test } = options;
    if (test === undefined) return;
    const author = typeof tests === 'string' ? undefined : tests;
    const isUsers = tests === 'uncommitted';
    const whose = author ? ` with the tests of ${author.candidate.id}` : isUsers ? ' with your uncommitted tests' : '';
    control.onProgress?.(`Testing ${this.name}${whose}${runs.length > 0 ? ' again' : ''}`);
    const files = new Map(this.code);
    const users = uncommitted.filter((change) => isUsers || isNeeded(this.hearing, change));
    for (const change of [...users, ...(author?.testChanges ?? [])]) {
      const { path, after } = change;
      const code = this.code.has(path) ? this.code.get(path) : await this.checkout.original(path);
      files.set(path, this.changes.includes(change) ? after : suites.combine(path, code, after));
    }
    const failure = await this.arrange(files);
    runs.push(failure ? failedSetup(failure) : await checkout.tidily(() => runTests(checkout, test)));
  }

  async crossExamine(all: Runs, author: Defendant, confirm = true): Promise<void> {
    const [old] = all.old;
    const runs: TestRun[] = [];
    all.byAuthor.set(author, runs);
    // Code that hangs would only hang again, once for each author.
    if (old?.ending === 'timed-out') return;
    await this.test(runs, author);
    const [first] = runs;
    if (!confirm || first?.ending !== 'finished') return;
    if (namesWith(first, 'failed').some((name) => old?.tests.get(name)?.status !== 'failed'))
      await this.test(runs, author);
  }

  async check(runs: Runs): Promise<void> {
    for (const command of this.hearing.options.checks ?? []) {
      this.hearing.control.onProgress?.(`Checking ${this.name}`);
      const failure = await this.arrange(new Map(this.changes.map(({ path, after }) => [path, after])));
      runs.checks.push(await runCheck(this.checkout, command, failure));
    }
  }

  /** Makes these files the only difference from the base. Returns the result of the setup command if it failed. */
  private async arrange(files: Files): Promise<ShellResult | undefined> {
    const writes: Files = new Map();
    for (const path of new Set([...this.written.keys(), ...files.keys()])) {
      const original = await this.checkout.original(path);
      const [current, wanted] = [this.written, files].map((some) => (some.has(path) ? some.get(path) : original));
      if (!sameState(current, wanted)) writes.set(path, wanted);
    }
    const refusal = await this.checkout.tryWrite(writes);
    if (refusal) return refusal;
    this.written = files;
    // A build may compile the tests too, so it must follow each change of them.
    if (writes.size > 0 || !this.isSetUp) {
      this.setupFailure = await this.checkout.setUp();
      this.isSetUp = true;
    }
    return this.setupFailure;
  }
}
