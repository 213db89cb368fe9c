// How long after the first order the compiler's findings arrive, on merged patches of TypeScript projects.
import { Command } from 'commander';
import { Engine } from '../../core/engine';
import { delegateGit } from '../../core/repo/git';
import { leaveParsersUnoptimised } from '../../core/support/v8-flags';
import { readLocatedTasks } from '../../lab/data/located-tasks';
import { median, time, type Timings } from './timing';

const { data, repos, repo, patches } = new Command('tsx test/benchmarks/types.ts')
  .requiredOption('--data <path>', 'tasks with their fixes')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--repo <names...>', 'the projects', ['TanStack/query', 'reduxjs/redux-toolkit', 'statelyai/xstate'])
  .option('--patches <n>', 'how many of each that need the compiler', Number, 5)
  .parse()
  .opts();

async function main() {
  leaveParsersUnoptimised();
  delegateGit();
  const [tasks, engine, timings] = [await readLocatedTasks(data), new Engine(), {} as Timings];
  for (const name of repo) {
    const workspace = await engine.openWorkspace(`${repos}/${name}`);
    let count = 0;
    for (const { issue, base_commit: base, gold_patch: text = '' } of tasks.filter((task) => task.repo === name)) {
      const request = { issue, base, sources: [{ id: 'fix', text }] };
      if (!(await workspace.assess({ ...request, defersTypes: true })).ranking.awaitsTypes) continue;
      await time(timings, 'types', () => workspace.assess(request));
      if (++count === patches) break;
    }
  }
  await engine.close();
  const { types } = timings;
  const [first, middle, slowest] = [types[0], median(types), Math.max(...types)].map((ms) => ms.toFixed(0));
  console.log(`${types.length} patches: the first ${first} ms, median ${middle} ms, slowest ${slowest} ms`);
}

void main();
