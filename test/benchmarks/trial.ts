// What the trial adds to the ranking on real Django issues. It sees the repository's tests at the base commit and the
// candidates' own, and never the tests that decided the labels.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { InputError, type CandidateTrial, type TrialCandidate } from '../../core';
import { readLabelledData } from '../../lab/data/labelled-data';
import type { LabelledIssue } from '../../lab/data/labelled-data';
import { estimate, resamples, Tally, type Outcome } from '../../lab/eval/metrics';
import { applyPatch } from '../../core/patch/apply';
import { identityOfChanges } from '../../core/patch/identity';
import { readPatch } from '../../core/patch/read';
import { STATUSES } from '../../core/evidence/examine';
import { git } from '../../core/repo/git';
import { Repository } from '../../core/repo/repository';
import { sha256 } from '../../core/support/hash';
import { runTrial } from '../../core/evidence/tests/trial';
import { Folder } from '../support/folder';

const SEED = 'trial-1';
const REPOSITORY = 'django/django';
const POOL = 'mid-4';
// Those that run on Python 3.9.
const VERSIONS = /^VERSION = \((2, 2|3|4),/m;
const HISTORY = 40;
const MODULES_FROM_HISTORY = 3;
// Each takes longer than the rest of an issue's runs together.
const TOO_SLOW = /^tests\/(admin_scripts|admin_views)\/tests\.py$/;
const TEST_MODULE = /^tests\/(?!gis_tests|postgres_tests)\w+\/(\w+\/)*test\w*\.py$/;

const flags = new Command('tsx test/benchmarks/trial.ts')
  .requiredOption('--data <path>', 'labelled groups')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .requiredOption('--folds <dir>', 'holds fold-N.onnx')
  .requiredOption('--python <file>', "Python 3.9 with Django's dependencies")
  .requiredOption('--out <dir>', 'gets a file for each issue. Issues that have one are not run again')
  .option('--issues <count>', 'the size of the sample', Number, 120)
  .option('--score-only', 'run nothing, and score the issues that have a file')
  .parse()
  .opts();

interface Sampled {
  issue: LabelledIssue;
  commit: string;
  group: LabelledIssue['candidates'];
}

interface Tried {
  command?: string;
  seconds: number;
  /** By the candidate's place in the group. Absent if it does not apply, or no test module was found. */
  trials: Record<string, CandidateTrial>;
}

const shuffled = <T>(items: T[], keyOf: (item: T) => string) =>
  items
    .map((item) => ({ item, key: sha256(`${SEED} ${keyOf(item)}`) }))
    .sort((a, b) => a.key.localeCompare(b.key))
    .map(({ item }) => item);

/** The first issues in a seeded order, each with one of its groups that holds both right and wrong patches. */
async function sample(repository: Repository) {
  const issues = (await readLabelledData(flags.data)).filter(({ repo }) => repo === REPOSITORY);
  const chosen: Sampled[] = [];
  for (const issue of shuffled(issues, ({ id }) => id)) {
    const mixed = issue.groups
      .filter(({ pool }) => pool === POOL)
      .map(({ members }) => members.map((member) => issue.candidates[member]))
      .filter((group) => new Set(group.map(({ resolved }) => resolved)).size === 2);
    const [group] = shuffled(mixed, (one) => one.map(({ id }) => id).join());
    const commit = group && (await repository.commitOf(issue.base_commit ?? ''));
    if (!commit || !VERSIONS.test(String(await git(repository.root, ['show', `${commit}:django/__init__.py`]))))
      continue;
    if (chosen.push({ issue, commit, group }) === flags.issues) break;
  }
  return chosen;
}

/** The test modules that earlier commits most often changed along with these files, and those the candidates change. */
async function testModules(repository: Repository, commit: string, candidates: TrialCandidate[]) {
  const changed = candidates.flatMap(({ changes }) => changes.map(({ path }) => path));
  const votes = new Map<string, number>();
  for (const source of new Set(changed.filter((path) => path.startsWith('django/')))) {
    const args = ['log', `-${HISTORY}`, '--full-diff', '--name-only', '--no-renames', '--format=%x00', commit];
    const weight = changed.filter((path) => path === source).length;
    for (const entry of String(await git(repository.root, [...args, '--', source])).split('\0')) {
      const modules = entry.split('\n').filter((path) => TEST_MODULE.test(path) && !TOO_SLOW.test(path));
      for (const module of modules) votes.set(module, (votes.get(module) ?? 0) + weight / modules.length);
    }
  }
  const existing = await repository.treeAt(commit).read([...votes.keys()]);
  const likeliest = [...votes].filter(([path]) => existing.has(path)).sort(([, a], [, b]) => b - a);
  const own = changed.filter((path) => TEST_MODULE.test(path) && !TOO_SLOW.test(path));
  return [...new Set([...likeliest.slice(0, MODULES_FROM_HISTORY).map(([path]) => path), ...own])];
}

async function tryGroup(repository: Repository, { commit, group }: Sampled) {
  const start = performance.now();
  const tree = repository.treeAt(commit);
  const candidates: TrialCandidate[] = [];
  for (const [index, { patch }] of group.entries()) {
    try {
      const { changes } = await applyPatch(readPatch(patch), tree);
      const base = { root: repository.root, commit };
      candidates.push({ id: String(index), hash: identityOfChanges(changes), base, changes });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  const modules = await testModules(repository, commit, candidates);
  if (modules.length === 0) return { seconds: 0, trials: {} };
  // A module that one candidate adds is not there in the other runs.
  const labels = `$(cd tests; ls ${modules.map((path) => path.slice('tests/'.length)).join(' ')} 2>/dev/null | sed 's/.py$//; s,/,.,g')`;
  const command = `PYTHONPATH=$PWD:$PYTHONPATH ${resolve(flags.python)} tests/runtests.py --parallel 1 -v 2 ${labels}`;
  const result = await runTrial(candidates, { test: command, timeoutSeconds: 120 }, {});
  const trials = Object.fromEntries([...result.candidates].map(([id, { trial }]) => [id, trial]));
  return { command, seconds: (performance.now() - start) / 1000, trials, report: result.report };
}

/** The ranking of the command line, with a verifier that never saw the repository. */
function rankWithoutTrial(sampled: Sampled[]): { rank: number; status: string }[][] {
  const rows = sampled.map(({ issue: { id, issue, repo, base_commit }, group }) => {
    const candidates = group.map(({ patch }, index) => ({ id: index, patch }));
    return JSON.stringify({ id, issue, repo, base_commit, candidates });
  });
  const verifier = join(flags.folds, `fold-${sampled[0].issue.fold}.onnx`);
  const args = ['rank', '--batch', '-', '--repos', flags.repos, '--verifier', verifier];
  const { status, stdout, stderr } = new Folder(process.cwd()).run(args, { input: rows.join('\n') });
  if (status !== 0) throw new Error(stderr);
  return stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).candidates.toSorted((a, b) => a.id - b.id));
}

function score(sampled: Sampled[], tried: Tried[]) {
  const rankings = rankWithoutTrial(sampled);
  const outcomes = (withTrial: boolean) =>
    sampled.map(({ group }, at): Outcome => {
      const keys = rankings[at].map(({ rank, status }, index) => [
        -STATUSES.findIndex((one) => one === status),
        withTrial ? (tried[at].trials[index]?.standing ?? 0) : 0,
        -rank,
      ]);
      const beats = (a: number[], b: number[]) => (a[0] - b[0] || a[1] - b[1] || a[2] - b[2]) > 0;
      const scores = keys.map((key) => keys.filter((other) => beats(key, other)).length);
      return { resolved: group.map(({ resolved }) => resolved), scores };
    });
  const [before, after] = [false, true].map((withTrial) => outcomes(withTrial).map((one) => Tally.of([one])));
  const gaps = (tallies: Tally[]) =>
    resamples(tallies.length).map((draw) => Tally.sum(draw.map((index) => tallies[index])).gapClosed);
  const [without, withTrial] = [gaps(before), gaps(after)];
  const shown = (figures: number[]) => {
    const [value, low, high] = Object.values(estimate(figures)).map((figure) => (figure * 100).toFixed(1));
    return `${value} (${low} to ${high})`;
  };
  const moved = (sign: number) => after.filter(({ picked }, at) => Math.sign(picked - before[at].picked) === sign);
  const all = sampled.flatMap(({ group }, at) =>
    group.map(({ resolved }, index) => ({ resolved, ...tried[at].trials[index] })),
  );
  const share = (keep: (one: (typeof all)[number]) => unknown) =>
    `${all.filter(keep).length}, of which ${all.filter(keep).filter(({ resolved }) => resolved).length} resolved`;
  const seconds = tried.map((one) => one.seconds).sort((a, b) => a - b);
  console.table({
    issues: sampled.length,
    'gap closed without the trial': shown(without),
    'gap closed with it': shown(withTrial),
    'paired gain': shown(withTrial.map((gap, index) => gap - without[index])),
    'first picks made better, worse': `${moved(1).length}, ${moved(-1).length}`,
    'groups with unequal standing': tried.filter(
      ({ trials }) => new Set(Object.values(trials).map((one) => one.standing)).size > 1,
    ).length,
    candidates: share(() => true),
    'break a test': share(({ broken }) => broken?.length),
    'change behaviour': share(({ behaviourChanges }) => behaviourChanges?.length),
    "fail a rival's test": share(({ failsRivals }) => failsRivals?.length),
    'not run': share(({ outcome }) => !outcome || outcome === 'not-run'),
    'median seconds an issue': seconds[seconds.length >> 1].toFixed(0),
  });
}

async function main() {
  const repository = await Repository.at(join(flags.repos, REPOSITORY));
  if (!repository) throw new Error(`${flags.repos} has no ${REPOSITORY}.`);
  const fileOf = ({ issue }: Sampled) => join(flags.out, `${issue.id}.json`);
  const sampled = await sample(repository);
  mkdirSync(flags.out, { recursive: true });
  for (const one of flags.scoreOnly ? [] : sampled) {
    if (existsSync(fileOf(one))) continue;
    const tried = await tryGroup(repository, one);
    writeFileSync(fileOf(one), JSON.stringify(tried));
    console.error(`${one.issue.id}: ${tried.seconds.toFixed(0)} s`);
  }
  const done = sampled.filter((one) => existsSync(fileOf(one)));
  if (done.length === 0) throw new Error(`${flags.out} holds no results.`);
  score(
    done,
    done.map((one) => JSON.parse(readFileSync(fileOf(one), 'utf8'))),
  );
}

void main();
