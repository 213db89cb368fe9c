import type { Seed } from '../../language';
import { OUT_OF_TIME, type Run } from '../../script';
import type { Step } from './assertions';
import { sqlOf } from './django';
import { boundBy, isExpression, readBy } from './names';
import type { Project } from './project';
import { recordedCalls, type Reaching } from './recorded';
import { scriptOfTest, seedOf } from './scripts';
import type { Test, TestFile } from './test-file';
import { rankTests, type Ranked } from './test-search';

/** Each round tries more tests on the base. A new file costs its imports, and in Django its tables. */
const ROUNDS = [
  { tried: 30, files: 3, kept: 10, recorded: 4 },
  { tried: 60, files: 6, kept: 20, recorded: 3 },
  { tried: 100, files: 9, kept: 30, recorded: 0 },
];
/** Of the time that is left when a round begins. */
const SHARE = 0.2;
const STATEMENT_MS = 1000;
/** Kept though they reach nothing: a changed constant or a new method has no line to reach. */
const ON_TRUST = 4;

interface Tried extends Ranked, Reaching {
  lines: readonly string[];
}

/** Existing tests that reach the changed lines, and the calls of changed functions that they make. */
export async function* fromTests(project: Project): AsyncGenerator<Seed[]> {
  const { scene } = project;
  let waiting = rankTests(project);
  const tried: Tried[] = [];
  const given = new Set<Tried>();
  const limits = (): { statementMs: number; deadline: number } => ({
    statementMs: STATEMENT_MS,
    deadline: Date.now() + SHARE * (scene.deadline - Date.now()),
  });
  for (const round of ROUNDS) {
    scene.signal?.throwIfAborted();
    const chosen = nextOf(waiting, tried, round).map((one) => ({ ...one, ...scriptOfTest(one.test, project) }));
    const runs = await scene.runOnBase(
      chosen.map(({ setup, steps }) => ({ setup, statements: steps.map(({ code }) => code) })),
      limits(),
    );
    const done = chosen.flatMap((one, index) => {
      const run = runs[index];
      return run && run.outcomes[0]?.notRun !== OUT_OF_TIME
        ? { ...one, ...trimmed(one.setup, one.steps, run, scene.issue), lines: run.reached ?? [] }
        : [];
    });
    tried.push(...done);
    waiting = waiting.filter(({ test }) => !done.some((one) => one.test === test));

    const fresh = tried.filter((one) => !given.has(one) && one.seed.script.statements.length > 0);
    const reaching = widestOf(
      fresh.filter(({ lines }) => lines.length > 0),
      [...given],
      round.kept,
    );
    // Every candidate has to load each file, so one that reaches nothing is worth it only if no other does.
    const fruitful = tried.filter(({ lines }) => lines.length > 0);
    const files = new Set((fruitful.length > 0 ? fruitful : fresh.slice(0, ON_TRUST)).map(({ test }) => test.file));
    const trusted = fresh
      .filter(({ lines, test }) => lines.length === 0 && files.has(test.file))
      .slice(0, reaching.length > 0 ? ON_TRUST : round.kept);
    for (const one of [...reaching, ...trusted]) given.add(one);
    const calls = await recordedCalls(project, reaching.slice(0, round.recorded), limits());
    yield [...reaching.map(({ seed }) => seed), ...calls, ...trusted.map(({ seed }) => seed)];
  }
}

/** The best that are left, going also by how their neighbours did. */
function nextOf(waiting: readonly Ranked[], tried: readonly Tried[], round: (typeof ROUNDS)[number]): Ranked[] {
  const luckOf = (isNear: (other: Test) => boolean): number => {
    const near = tried.filter(({ test }) => isNear(test));
    return Math.sqrt((near.filter(({ lines }) => lines.length > 0).length + 0.5) / (near.length + 2));
  };
  const files = new Set(tried.map(({ test }) => test.file));
  const taken = new Map<TestFile, number>();
  // No file has the whole round, as its words may mislead.
  const hasRoom = ({ file }: Test): boolean =>
    (taken.set(file, (taken.get(file) ?? 0) + 1).get(file) ?? 0) <= round.tried * 0.6;
  return waiting
    .map((one) => {
      const { file, owner } = one.test;
      return {
        one,
        worth:
          one.score *
          luckOf((other) => other.file === file) *
          luckOf((other) => other.file === file && other.owner === owner),
      };
    })
    .sort((a, b) => b.worth - a.worth)
    .map(({ one }) => one)
    .filter(({ test }) => files.has(test.file) || (files.size < round.files && files.add(test.file)))
    .filter(({ test }) => hasRoom(test))
    .slice(0, round.tried);
}

/** Tests that take a way through the changed code that few others take come first. */
function widestOf(tests: readonly Tried[], given: readonly Tried[], count: number): Tried[] {
  const ways = new Map<string, number>();
  const turnOf = ({ lines }: Tried): number => {
    const way = lines.toSorted().join();
    return ways.set(way, (ways.get(way) ?? 0) + 1).get(way) ?? 0;
  };
  given.forEach(turnOf);
  return tests
    .toSorted((a, b) => b.score - a.score)
    .map((one) => ({ one, worth: one.score / Math.sqrt(turnOf(one)) }))
    .sort((a, b) => b.worth - a.worth)
    .slice(0, count)
    .map(({ one }) => one);
}

/** Leaves out what hangs, and looks that have nothing to do with the changed lines. Shows what those lines make. */
function trimmed(
  setup: readonly string[],
  all: readonly Step[],
  { outcomes, reachedBy }: Run,
  issue: string,
): Reaching {
  const reaches = all.map((_, index) => (reachedBy?.[index]?.length ?? 0) > 0);
  const isBlind = !reaches.includes(true);
  const [steps, at]: [Step[], number[]] = [[], []];
  // A statement that reaches them may leave its mark anywhere, unless it is only asked for its value.
  let hasMarked = false;
  for (const [index, step] of all.entries()) {
    const [outcome, code] = [outcomes[index], step.code];
    if (outcome?.ends !== undefined || outcome?.notRun !== undefined) continue;
    const isLook = step.isLook && outcome?.changes === undefined;
    if (isLook && !isBlind && !reaches[index] && !hasMarked) continue;
    if (reaches[index]) at.push(steps.length);
    steps.push(step);
    if (reaches[index] && outcome) steps.push(...sqlOf(code, outcome, issue));
    hasMarked ||= reaches[index] === true && !isLook;
    const [name, ...others] = reaches[index] && /^\w+ = /.test(code) ? boundBy(code) : [];
    if (
      name !== undefined &&
      others.length === 0 &&
      !all.some((other) => other.code === name) &&
      readBy(code).length > 0
    )
      steps.push({ code: name });
  }
  const end = steps.findLastIndex(({ code }) => isExpression(code)) + 1;
  return { seed: seedOf('test', setup, steps.slice(0, Math.max(end, (at.at(-1) ?? -1) + 1))), at };
}
