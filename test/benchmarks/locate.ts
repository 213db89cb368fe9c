// The localizer's time and memory beside ripgrep's, on a checkout and on a tree ten times its size.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { Command } from 'commander';
import { Engine } from '../../core/engine';
import { readLocatedTasks } from '../../lab/data/located-tasks';
import { selectTasks } from '../../lab/eval/locate-slices';
import { CLI, Folder } from '../support/folder';
import { median, runNode, time, type Timings } from './timing';

const { data, repos, repo, rev, runs, copies, warmIn } = new Command('tsx test/benchmarks/locate.ts')
  .requiredOption('--data <path>', 'tasks, whose issues are the queries')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--repo <name>', 'the repository to check out', 'django/django')
  .option('--rev <rev>', 'the revision to check out', 'HEAD')
  .option('--runs <n>', 'how often each thing is timed', Number, 3)
  .option('--copies <n>', 'how many times larger the large tree is; 1 leaves it out', Number, 10)
  .option('--warm-in <dir>', 'used by the benchmark itself, to measure a running process')
  .parse()
  .opts();

const COMMITS_BETWEEN_BRANCHES = 50;
const WARM_QUERIES = 4 * runs;
const GIT_AS_TEST = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'gc.auto=0'];

/** Runs in a process of its own, so that its memory is the localizer's and not that of making the trees. */
async function measureWarm(tree: Folder, issues: string[]): Promise<Timings> {
  const { rgPath } = await import('@vscode/ripgrep');
  const patchjury = new Engine();
  const timings: Timings = {};
  const locate = (title: string) =>
    time(timings, title, async () => {
      const { files } = await patchjury.locator.locate(tree.root, { issue: issues.pop()! }, {});
      if (files.length === 0) throw new Error('An issue matched nothing.');
    });
  await time(timings, 'prepare', () => patchjury.locator.prepare(tree.root, {}));
  await locate('first query after prepare');
  for (let run = 0; run < WARM_QUERIES; run++) {
    // One word of the issue, as a person would look for it.
    const word = issues.at(-1)!.match(/[A-Za-z_]{8,}/)?.[0] ?? 'deprecated';
    await time(timings, 'ripgrep, one word', () =>
      spawnSync(rgPath, ['-nF', word, '.'], { cwd: tree.root, maxBuffer: 2 ** 30 }),
    );
    await locate('warm query');
  }
  const sources = tree.git('ls-files', '*.py').trim().split('\n');
  for (let run = 0; run < runs; run++) {
    appendFileSync(tree.path(sources[Math.floor((run * sources.length) / runs)]), `\nsaved_${run} = True\n`);
    await locate('after one saved file');
  }
  tree.git('reset', '-q', '--hard');
  tree.git('checkout', '-q', 'older');
  await locate('after a switch to a new branch');
  for (let run = 0; run < runs; run++) {
    tree.git('checkout', '-q', '-');
    await locate('after a switch back');
  }
  await patchjury.close();
  return timings;
}

async function measure(tree: Folder, issues: string[], cache: string): Promise<Record<string, number>> {
  const timings: Timings = {};
  const memory: Record<string, number> = {};
  const command = (title: string, issue: string) =>
    time(timings, title, () => {
      const { megabytes } = runNode([CLI, 'locate', '--issue', '-', '--repo', tree.root], issue);
      memory[title] = Math.max(memory[title] ?? 0, megabytes);
    });
  for (let run = 0; run < runs; run++) {
    rmSync(cache, { recursive: true, force: true });
    await command('first answer, no index', issues[run]);
  }
  for (let run = 0; run < runs; run++) await command('command line, index on disk', issues[runs + run]);
  const warm = runNode([...process.execArgv, ...process.argv.slice(1), '--warm-in', tree.root], JSON.stringify(issues));
  Object.assign(timings, JSON.parse(warm.stdout));
  memory['running process'] = warm.megabytes;

  console.log(`${tree.git('ls-files').split('\n').length - 1} files`);
  for (const [title, values] of Object.entries(timings)) {
    console.log(
      `  ${title}: median ${median(values).toFixed(0)} ms, slowest ${Math.max(...values).toFixed(0)} ms of ${values.length}`,
    );
  }
  console.log(
    `  warm query over ripgrep: ${(median(timings['warm query']) / median(timings['ripgrep, one word'])).toFixed(2)}`,
  );
  for (const [title, megabytes] of Object.entries(memory)) console.log(`  peak memory, ${title}: ${megabytes} MB`);
  return Object.fromEntries([
    ...Object.entries(timings).map(([title, values]) => [title, median(values)] as const),
    ...Object.entries(memory).map(([title, megabytes]) => [`peak memory, ${title}`, megabytes] as const),
  ]);
}

/** Adds copies of the tree in which every text file has other contents, and long names are new words. */
function enlarge(tree: Folder) {
  tree.git('checkout', '-q', 'newer');
  const paths = tree
    .git('ls-files', '-z', '-s')
    .split('\0')
    .flatMap((entry) => /^100.*?\t(.*)/s.exec(entry)?.[1] ?? []);
  for (const path of paths) {
    const bytes = readFileSync(tree.path(path));
    for (let copy = 1; copy < copies; copy++) {
      const suffix = `q${copy.toString(26)}x`;
      const text = bytes.toString('latin1').replace(/\b\w{14,}\b/g, `$&${suffix}`) + '\n'.repeat(copy);
      tree.write({ [`copy${copy}/${path}`]: bytes.includes(0) ? bytes : Buffer.from(text, 'latin1') });
    }
  }
  tree.git('add', '-A');
  tree.git(...GIT_AS_TEST, 'commit', '-q', '-m', 'Enlarge');
  tree.git('checkout', '-q', '-B', 'older');
  tree.git('restore', '--staged', '--worktree', `--source=newer~${COMMITS_BETWEEN_BRANCHES + 1}`, '--', '.', ':!copy*');
  tree.git(...GIT_AS_TEST, 'commit', '-q', '-m', 'Go back');
  tree.git('checkout', '-q', 'newer');
}

async function main(scratch: Folder) {
  const cache = (process.env.PATCHJURY_CACHE = scratch.path('cache'));
  const needed = WARM_QUERIES + 4 * runs + 2;
  const issues = selectTasks(await readLocatedTasks(data), { repositories: [repo], sample: needed }).map(
    ({ issue }) => issue,
  );
  if (issues.length < needed) throw new Error(`${data} has fewer than ${needed} issues of ${repo}.`);

  const tree = scratch.folder('tree');
  execFileSync('git', ['clone', '-q', '--shared', '--no-checkout', `${repos}/${repo}`, tree.root]);
  tree.git('checkout', '-q', '-b', 'newer', rev);
  tree.git('branch', 'older', `newer~${COMMITS_BETWEEN_BRANCHES}`);
  console.log(
    `${repo} at ${tree.git('rev-parse', '--short', 'HEAD').trim()}; the branches differ in${tree.git('diff', '--shortstat', 'older').split(' changed')[0]}`,
  );
  const small = await measure(tree, issues, cache);
  if (copies < 2) return;
  enlarge(tree);
  const large = await measure(tree, issues, cache);
  console.log(`Growth on ${copies} times the tree`);
  for (const title of Object.keys(small)) console.log(`  ${title}: ${(large[title] / small[title]).toFixed(1)} times`);
}

if (warmIn) {
  void measureWarm(new Folder(warmIn), JSON.parse(readFileSync(0, 'utf8'))).then((timings) =>
    console.log(JSON.stringify(timings)),
  );
} else {
  const scratch = Folder.temporary();
  void main(scratch).finally(() => scratch.remove());
}
