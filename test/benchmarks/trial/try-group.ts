import { execFileSync } from 'node:child_process';
import { dirname, join, posix } from 'node:path';
import { withBench } from '../../../core/evidence/tests/bench';
import type { CandidateTrial, TrialCandidate, TrialReport } from '../../../core/evidence/tests/report';
import { Suites } from '../../../core/evidence/tests/suites';
import { runTrial } from '../../../core/evidence/tests/trial';
import { applyPatch } from '../../../core/patch/apply';
import { identityOfChanges } from '../../../core/patch/identity';
import { readPatch } from '../../../core/patch/read';
import { isFile, type FileChange } from '../../../core/patch/tree';
import { git } from '../../../core/repo/git';
import { InputError } from '../../../core/support/errors';
import { shuffled, type Sampled } from './sample';

const RUNNER = join(__dirname, 'runner.py');
const HISTORY = 40;
const MOST_MODULES = 2;
const MOST_DJANGO_BYTES = 60_000;
const MOST_GENERATED = 6;
const CPU_SECONDS_A_RUN = 15;
const SECONDS_A_GROUP = 600;
const TEST_MODULE = {
  // These few sleep, or start processes or servers, and take longer than the rest of an issue's runs together.
  django:
    /^tests\/(?!gis_tests|postgres_tests|admin_scripts|admin_views|cache\/|servers|test_runner)(\w+\/)*test[\w-]*\.py$/,
  sympy: /^sympy\/(\w+\/)*tests\/test_[\w-]+\.py$/,
};

export interface Tried {
  command: string;
  seconds: number;
  /** The place of the candidate that was given the generated tests, and their sources. */
  carrier?: string;
  sources: string[];
  /** By the candidate's place in the group. Absent if it does not apply. */
  trials: Record<string, CandidateTrial>;
  /** Absent if the group ran out of time. It stays in the sample, with no results. */
  report?: TrialReport;
}

export async function tryGroup(sampled: Sampled, python: string, cache: string): Promise<Tried> {
  const start = performance.now();
  const { repository, commit, project, group, issue } = sampled;
  const base = { root: repository.root, commit };
  const applied = await Promise.all(group.map(({ patch }) => changesOf(sampled, patch)));
  const modules = await nearestModules(
    sampled,
    applied.flatMap((changes) => changes ?? []),
  );
  const generated = await generatedFiles(sampled);

  // Each author of tests costs a run of every rival. So scripts that the command would not run are dropped,
  // and one candidate, drawn without regard to its label, carries all of the generated tests.
  const places = [...group.keys()].filter((index) => applied[index]).map(String);
  const [carrier] = generated.length > 0 ? shuffled(places, (place) => `${issue.id} ${place}`) : [];
  const suites = new Suites('');
  const candidates = places.map((id): TrialCandidate => {
    const own = (applied[Number(id)] ?? []).filter(({ path }) => !suites.isTestFile(path) || modules.includes(path));
    const changes = [...own, ...(id === carrier ? generated.map(({ change }) => change) : [])];
    return { id, hash: identityOfChanges(changes), base, changes };
  });

  execFileSync(python, [RUNNER, cache, 'compile', repository.root, commit, project]);
  const allowRead = [dirname(dirname(python)), cache, RUNNER];
  const runner = `ulimit -t ${CPU_SECONDS_A_RUN}; PYTHONHASHSEED=0 ${python} ${RUNNER} ${cache}`;
  let selectors = modules;
  if (project === 'sympy') {
    const test = `${runner} quick ${modules.join(' ')}`;
    const { log } = await withBench(base, { allowRead }, (bench) => bench(new Map(), { test }));
    selectors = [...log.matchAll(/^quick (\S+)$/gm)].map(([, selector]) => selector);
  }
  const command = [runner, project, ...selectors, ...generated.map(({ change }) => change.path)].join(' ');
  const signal = AbortSignal.timeout(SECONDS_A_GROUP * 1000);
  const result = await runTrial(candidates, { test: command, allowRead }, { signal }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  return {
    command,
    seconds: (performance.now() - start) / 1000,
    carrier,
    sources: generated.map(({ source }) => source),
    trials: Object.fromEntries([...(result?.candidates ?? [])].map(([id, { trial }]) => [id, trial])),
    report: result?.report,
  };
}

async function changesOf({ repository, commit }: Sampled, patch: string): Promise<FileChange[] | undefined> {
  try {
    return (await applyPatch(readPatch(patch), repository.treeAt(commit))).changes;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The test modules that earlier commits most often changed along with the candidates' files. */
async function nearestModules({ repository, commit, project }: Sampled, changes: FileChange[]): Promise<string[]> {
  const changed = changes.map(({ path }) => path).filter((path) => !TEST_MODULE[project].test(path));
  const votes = new Map<string, number>();
  for (const source of new Set(changed.filter((path) => path.startsWith(`${project}/`)))) {
    const args = ['log', `-${HISTORY}`, '--full-diff', '--name-only', '--no-renames', '--format=%x00', commit];
    const weight = changed.filter((path) => path === source).length;
    for (const entry of String(await git(repository.root, [...args, '--', source])).split('\0')) {
      const modules = entry.split('\n').filter((path) => TEST_MODULE[project].test(path));
      for (const module of modules) votes.set(module, (votes.get(module) ?? 0) + weight / modules.length);
    }
  }
  const likeliest = [...votes].sort(([, a], [, b]) => b - a).map(([path]) => path);
  const files = await repository.treeAt(commit).read(likeliest.slice(0, 20));
  let bytes = 0;
  // Django's run whole, so a second one must be small. Of sympy's, only the quick tests run.
  return likeliest
    .filter((path) => isFile(files.get(path)))
    .slice(0, MOST_MODULES)
    .filter((path, index) => {
      const file = files.get(path);
      bytes += isFile(file) ? file.content.length : 0;
      return index === 0 || project === 'sympy' || bytes <= MOST_DJANGO_BYTES;
    });
}

/** Each patch that changes one test module, as a new module beside it, since many change the same one. */
async function generatedFiles(sampled: Sampled): Promise<{ source: string; change: FileChange }[]> {
  const files: { source: string; change: FileChange }[] = [];
  for (const { source, text, tests = [] } of sampled.generated) {
    const [change, ...others] = (await changesOf(sampled, text)) ?? [];
    if (!change?.after || others.length > 0 || !TEST_MODULE[sampled.project].test(change.path)) continue;
    const path = posix.join(posix.dirname(change.path), `test_generated_${files.length}.py`);
    const names = tests.map((name) => name.split(/\.|::/).at(-1));
    const content = Buffer.from(`${change.after.content.toString()}\nGENERATED = ${JSON.stringify(names)}\n`);
    if (files.push({ source, change: { path, after: { mode: '100644', content } } }) === MOST_GENERATED) break;
  }
  return files;
}
