// Ranking and review beside `git apply --check` on the same patches, at the usual size and at ten times that.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { Command } from 'commander';
import { Engine } from '../../core/engine';
import { delegateGit } from '../../core/repo/git';
import { leaveParsersUnoptimised } from '../../core/support/v8-flags';
import { readLabelledData } from '../../lab/data/labelled-data';
import { CLI, Folder } from '../support/folder';
import { median, runNode, time, type Timings } from './timing';

const { data, repos, repo, beside, warm } = new Command('tsx test/benchmarks/rank.ts')
  .requiredOption('--data <path>', 'labelled groups')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--repo <name>', 'the repository whose issues are used', 'django/django')
  .option('--beside <cli>', "another build's dist/cli.js, whose cold runs are timed too")
  .option('--warm', 'used by the benchmark itself, to measure a running process')
  .parse()
  .opts();

const RUNS = 9;
const BASELINE = 'git apply --check';
const WARM_UP = '--- /dev/null\n+++ b/warm/up.py\n@@ -0,0 +1 @@\n+warm_up = 1\n';

interface Row {
  issue: string;
  repo?: string;
  base_commit: string;
  candidates: { id: string; patch: string }[];
  further?: Row['candidates'];
}

/** Warm: the process has read the commit, but none of the patches. */
async function measureWarm(rows: Row[]) {
  leaveParsersUnoptimised();
  delegateGit();
  const patchjury = new Engine();
  const ranker = await patchjury.batchRanker(repos);
  const timings: Timings = {};
  for (const row of rows) {
    await ranker.rank({ ...row, candidates: [{ id: 'warm-up', patch: WARM_UP }] }, 'warm-up');
    await time(timings, 'warm', () => ranker.rank(row, 'row'));
    const candidates = [...row.candidates, ...(row.further ?? [])];
    if (row.further) await time(timings, 'warm, one more', () => ranker.rank({ ...row, candidates }, 'row'));
  }
  await patchjury.close();
  return timings;
}

async function measure(title: string, rows: Row[], scratch: Folder, tree: Folder) {
  const timings: Timings = {};
  const memory: Record<string, number> = {};
  for (const [run, { issue, base_commit, candidates }] of rows.entries()) {
    const inputs = scratch.folder(`${title} ${run}`).write({
      'issue.md': issue,
      'warm-up.patch': WARM_UP,
      ...Object.fromEntries(candidates.map(({ patch }, index) => [`p/${index}.patch`, patch])),
    });
    tree.git('checkout', '-q', '--detach', base_commit);
    const loop = 'for patch in "$0"/*; do git apply --check "$patch"; done';
    await time(timings, BASELINE, () => spawnSync('sh', ['-c', loop, inputs.path('p')], { cwd: tree.root }));
    const rank = (cli: string, where: Folder, patches: string) =>
      runNode([cli, 'rank', '--issue', inputs.path('issue.md'), '--repo', where.root, inputs.path(patches)]);
    // This puts the commit's index on the disk.
    rank(CLI, tree, 'warm-up.patch');
    const runs = { 'text alone': [CLI, inputs], 'with the repository': [CLI, tree], 'the other build': [beside, tree] };
    for (const [name, [cli, where]] of Object.entries(runs).filter(([, [cli]]) => cli)) {
      rmSync(tree.path('.git/patchjury'), { recursive: true, force: true });
      await time(timings, `cold, ${name}`, () => {
        memory[`cold, ${name}`] = Math.max(memory[`cold, ${name}`] ?? 0, rank(cli, where, 'p').megabytes);
      });
    }
  }
  for (const [name, where] of Object.entries({ 'text alone': undefined, 'with the repository': repo })) {
    const input = JSON.stringify(rows.map((row) => ({ ...row, repo: where })));
    const { stdout, megabytes } = runNode([...process.execArgv, ...process.argv.slice(1), '--warm'], input);
    for (const [kind, values] of Object.entries<number[]>(JSON.parse(stdout)))
      [timings[`${kind}, ${name}`], memory[`${kind}, ${name}`]] = [values, megabytes];
  }

  console.log(title);
  for (const [name, values] of Object.entries(timings)) {
    const rest =
      name === BASELINE
        ? ''
        : `, ${(median(values) / median(timings[BASELINE])).toFixed(1)} times git, ${memory[name]} MB`;
    console.log(
      `  ${name}: median ${median(values).toFixed(0)} ms, slowest ${Math.max(...values).toFixed(0)} ms${rest}`,
    );
  }
}

async function main(scratch: Folder) {
  const issues = (await readLabelledData(data)).filter((issue) => issue.repo === repo && issue.candidates.length >= 80);
  if (issues.length < RUNS) throw new Error(`${data} has fewer than ${RUNS} issues of ${repo} with 80 candidates.`);
  const sample = Array.from({ length: RUNS }, (_, run) => issues[Math.floor((run * issues.length) / RUNS)]);
  const tree = scratch.folder('tree');
  execFileSync('git', ['clone', '-q', '--shared', '--no-checkout', `${repos}/${repo}`, tree.root]);

  for (const size of [8, 80]) {
    const rows = sample.map(({ issue, base_commit, candidates }) => ({
      issue: issue ?? '',
      base_commit: base_commit!,
      candidates: Array.from({ length: size }, (_, at) => candidates[Math.floor((at * candidates.length) / size)]),
      further: size === 8 ? [candidates[1]] : undefined,
    }));
    await measure(`Ranking and reviewing ${size} patches`, rows, scratch, tree);
  }
  for (const commits of [1, 10]) {
    const rows = sample.map(({ base_commit }) => {
      const start = tree.git('rev-parse', `${base_commit}~${commits}`).trim();
      const patch = tree.git('diff', '--binary', start, base_commit!);
      return { issue: '', base_commit: start, candidates: [{ id: 'change', patch }] };
    });
    await measure(`Reviewing the diff of ${commits} of the project's commits`, rows, scratch, tree);
  }
}

if (warm) void measureWarm(JSON.parse(readFileSync(0, 'utf8'))).then((times) => console.log(JSON.stringify(times)));
else {
  const scratch = Folder.temporary();
  void main(scratch).finally(() => scratch.remove());
}
