import { resolve } from 'node:path';
import { Command } from 'commander';
import { InputError, messageOf, plural } from '../core/index';
import { writeExampleData } from './example-data/write';

const flags = new Command('npm run example-data --')
  .description("Make a small synthetic data set for the recipes' tiny settings.")
  .option('--out <dir>', 'a new or empty folder, or one that this command wrote', 'build/example-data')
  .option('--tasks <number>', 'how many bugs, four to a repository', '20')
  .option('--demonstrated <number>', 'the most training tasks that get a trace of each agent', '16')
  .option('--seed <number>', 'the random seed', '0')
  .parse()
  .opts<Record<'out' | 'tasks' | 'demonstrated' | 'seed', string>>();

const out = resolve(flags.out);
const sizes = { tasks: Number(flags.tasks), demonstrated: Number(flags.demonstrated), seed: Number(flags.seed) };
writeExampleData(out, sizes).then(
  () => console.log(`Wrote ${plural(sizes.tasks, 'synthetic task')} to ${out}`),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = error instanceof InputError ? 2 : 3;
  },
);
