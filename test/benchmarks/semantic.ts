// What the semantic stage adds, out-of-fold. Each fold is blended with the weights that do best on the other folds.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { LOCATE_METRICS, reportLevels, scoreTask, type GoldKeys } from '../../lab/eval/locate-scores';
import { selectTasks, SLICES, type Slice } from '../../lab/eval/locate-slices';
import { readLocatedTasks, type LocatedTask } from '../../lab/data/located-tasks';
import type { Estimate } from '../../lab/eval/metrics';
import { goldLocations } from '../../core/locate/gold';
import { keysOf, locationOfKey } from '../../core/locate/levels';
import type { Localization } from '../../core/locate/localization';
import { Locator } from '../../core/locate/locator';
import { blended, SemanticStage, type Similarities } from '../../core/locate/semantic';
import { readerFor } from '../../core/locate/semantic-sources';
import { Repository } from '../../core/repo/repository';
import { SyntaxReader } from '../../core/repo/syntax';

const WEIGHTS = [0, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5];
const MEASURED: Slice[] = ['lite', 'other'];

const options = new Command('tsx test/benchmarks/semantic.ts')
  .requiredOption('--data <path>', 'tasks with gold')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .requiredOption('--folds <dir>', 'holds locator-fold-N')
  .requiredOption('--dump <file>', 'similarities are added to it, and tasks that it has are not run again')
  .option('--encoder <name>', 'a hub name or a folder', 'Xenova/all-MiniLM-L6-v2')
  .option('--sample <n>', 'tasks from each slice', Number, 100)
  .parse()
  .opts();

interface Row {
  id: string;
  gold: GoldKeys;
  found: Localization;
  similarities: Similarities;
  /** Of this process, with nothing stored and then with everything stored. */
  cpuMs: [number, number];
}

function readRows(): Row[] {
  const lines = existsSync(options.dump) ? readFileSync(options.dump, 'utf8').split('\n') : [];
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return [result, (user + system) / 1000];
}

async function goldOf(task: LocatedTask, folder: string, syntax: SyntaxReader): Promise<GoldKeys> {
  const tree = (await Repository.at(folder))!.treeAt(task.base_commit);
  const file = task.gold_files ?? [];
  const places = task.gold_functions?.map(locationOfKey) ?? (await goldLocations(task.gold_patch ?? '', tree, syntax));
  return {
    file,
    module: [],
    function: keysOf(
      places.filter((place) => file.includes(place.file)),
      'function',
    ),
  };
}

async function dump(tasks: LocatedTask[]) {
  const [locator, stage, syntax] = [new Locator(), new SemanticStage('cpu'), new SyntaxReader()];
  const done = new Set(readRows().map(({ id }) => id));
  for (const task of tasks.filter(({ id }) => !done.has(id))) {
    const { id, issue, base_commit: base } = task;
    const folder = join(options.repos, task.repo);
    try {
      const gold = await goldOf(task, folder, syntax);
      const found = await locator.locate(folder, {
        issue,
        base,
        model: join(options.folds, `locator-fold-${task.fold}`),
      });
      const compare = () => stage.similarities(found, issue, options.encoder, readerFor(folder, { base }));
      const [similarities, firstMs] = await timed(compare);
      const row: Row = { id, gold, found, similarities, cpuMs: [firstMs, (await timed(compare))[1]] };
      appendFileSync(options.dump, `${JSON.stringify(row)}\n`);
    } catch (error) {
      console.error(`${id} is left out: ${error}`);
    }
  }
  await Promise.all([locator.close(), stage.close(), syntax.close()]);
}

/** By the mean of the accuracies at all depths. A tie goes to the smaller weight. */
function bestWeights(rows: Row[]) {
  const best = (level: 'file' | 'function') => {
    const totals = WEIGHTS.map((weight) =>
      rows
        .map(({ found, similarities, gold }) =>
          scoreTask(blended(found, similarities, { files: weight, locations: weight }), gold),
        )
        .flatMap((scores) => scores[level]?.slice(0, -1) ?? [])
        .reduce((total, score) => total + score, 0),
    );
    return WEIGHTS[totals.indexOf(Math.max(...totals))];
  };
  return { files: best('file'), locations: best('function') };
}

function report(tasks: LocatedTask[]) {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const rows = readRows().flatMap((row) => (byId.has(row.id) ? [{ ...row, task: byId.get(row.id)! }] : []));
  const folds = [...new Set(rows.map(({ task }) => task.fold))].sort();
  const weights = new Map(folds.map((fold) => [fold, bestWeights(rows.filter(({ task }) => task.fold !== fold))]));
  console.log('Weights for each fold', weights, 'and on all', bestWeights(rows));
  const points = (value: number) => (100 * value).toFixed(1);
  const interval = ({ value, low, high }: Estimate) => `${points(value)} (${points(low)} to ${points(high)})`;
  for (const slice of [...MEASURED, undefined]) {
    const scores = rows
      .filter(({ task }) => !slice || SLICES[slice].holds(task))
      .map(({ found, similarities, gold, task }) =>
        [blended(found, similarities, weights.get(task.fold)), found].map((answer) => scoreTask(answer, gold)),
      );
    for (const { level, tasks: count, methods, difference } of reportLevels(['with', 'without'], scores)) {
      console.log(`\n${slice ?? 'both'}, ${level}, ${count} tasks: without, with, difference`);
      for (const metric of LOCATE_METRICS) {
        const values = [methods.without, methods.with].map((method) => points(method[metric].value));
        console.log([metric, ...values, interval(difference![metric])].join('\t'));
      }
    }
  }
  const median = (at: number) => {
    const times = rows.map(({ cpuMs }) => cpuMs[at]).sort((a, b) => a - b);
    return times[times.length >> 1].toFixed(0);
  };
  console.log(`\nMedian CPU time: ${median(0)} ms, and ${median(1)} ms when asked again`);
}

async function main() {
  const all = await readLocatedTasks(options.data);
  const tasks = MEASURED.flatMap((slice) => selectTasks(all, { slices: [slice], sample: options.sample }));
  await dump(
    tasks.toSorted((a, b) => a.repo.localeCompare(b.repo) || a.id.localeCompare(b.id, 'en', { numeric: true })),
  );
  report(tasks);
}

void main();
