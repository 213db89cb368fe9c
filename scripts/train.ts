import { resolve } from 'node:path';
import { Command } from 'commander';
import { run } from './run';

interface Flags {
  data: string;
  seed: string;
  locator?: string;
  out?: string;
  folds?: string;
  steps?: string;
}

const { data, locator, out, folds, seed, steps } = new Command('npm run train --')
  .description('Compute features with the core, then train the verifier or the localizer in Python. Needs uv.')
  .requiredOption('--data <path>', 'labelled groups: a JSON Lines file, or a folder of tables')
  .option('--locator <repos>', "train the localizer instead, reading each task's repository from <repos>/owner/name")
  .option('--out <path>', 'the model to write (default: models/verifier.onnx, or for the localizer the folder models)')
  .option('--folds <dir>', 'also write the out-of-fold models that "patchjury eval --folds" reads')
  .option('--seed <number>', 'the random seed', '0')
  .option('--steps <number>', 'optimizer steps for each member of the ensemble')
  .parse()
  .opts<Flags>();

const model =
  locator === undefined
    ? { name: 'verifier', out: 'models/verifier.onnx', features: 'features', flags: [] }
    : { name: 'locator', out: 'models', features: 'locator-features', flags: ['--locate', '--repos', locator] };
const features = resolve('build', model.features);
const settings = { features, out: resolve(out ?? model.out), folds: folds && resolve(folds), seed, steps };
const flags = Object.entries(settings).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));

run(process.execPath, ['dist/cli.js', 'features', '--data', data, '--out', features, ...model.flags]);
run('uv', ['run', 'python', '-m', model.name, ...flags], 'training');
