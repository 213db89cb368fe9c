// How often the gold extracted from a patch agrees with the gold that comes with the data.
import { Command } from 'commander';
import { readLocatedTasks, type LocatedTask } from '../../lab/data/located-tasks';
import { goldLocations } from '../../core/locate/gold';
import { f1, keysOf, locationOfKey } from '../../core/locate/levels';
import { CommitTree } from '../../core/repo/commit-tree';
import { SyntaxReader } from '../../core/repo/syntax';
import { messageOf } from '../../core/support/errors';

const { data, repos, all, every } = new Command('tsx test/benchmarks/gold.ts')
  .requiredOption('--data <path>', 'tasks with gold')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--all', 'also the tasks that list only files, in any language')
  .option('--every <n>', 'only every nth task', Number, 1)
  .parse()
  .opts();

const syntax = new SyntaxReader();
const scores = new Map<string, number[]>();

function compare({ id, language }: LocatedTask, level: string, found: string[], given: string[]) {
  const title = `${language}, ${level}s`;
  scores.set(title, [...(scores.get(title) ?? []), f1(found, given)]);
  for (const key of found) if (!given.includes(key)) console.log(`${id}: extra ${level} ${key}`);
  for (const key of given) if (!found.includes(key)) console.log(`${id}: missing ${level} ${key}`);
}

async function main() {
  const tasks = (await readLocatedTasks(data)).filter(
    (task) => all ?? (task.language === 'python' && task.gold_functions),
  );
  for (const task of tasks.filter((_, index) => index % every === 0)) {
    const tree = new CommitTree(`${repos}/${task.repo}`, task.base_commit);
    const gold = await goldLocations(task.gold_patch ?? '', tree, syntax).catch((error: unknown) => {
      console.log(`${task.id}: ${messageOf(error)}`);
      return [];
    });
    compare(task, 'file', keysOf(gold, 'file'), task.gold_files ?? []);
    const given = keysOf((task.gold_functions ?? []).map(locationOfKey), 'function');
    if (given.length > 0) compare(task, 'function', keysOf(gold, 'function'), given);
  }
  for (const [title, values] of [...scores].sort()) {
    const same = values.filter((value) => value === 1).length;
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    console.log(`${title}: the same on ${same} of ${values.length} tasks, mean F1 ${(100 * mean).toFixed(1)}`);
  }
}

void main().finally(() => syntax.close());
