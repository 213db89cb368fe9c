import { resolve } from 'node:path';
import { Command } from 'commander';
import { run } from './run';

const { data, out, folds, seed, steps } = new Command('npm run train --')
  .description('Compute features with the core, then train the verifier in Python. Needs uv.')
  .requiredOption('--data <path>', 'labelled groups: a JSON Lines file, or a folder of tables')
  .option('--out <file>', 'the model to write', 'models/verifier.onnx')
  .option('--folds <dir>', 'also write the out-of-fold models that "patchjury eval rank --folds" reads')
  .option('--seed <number>', 'the random seed', '0')
  .option('--steps <number>', 'optimizer steps for each member of the ensemble')
  .parse()
  .opts<{ data: string; out: string; seed: string; folds?: string; steps?: string }>();

const features = resolve('build', 'features');
const settings = { features, out: resolve(out), folds: folds && resolve(folds), seed, steps };
const flags = Object.entries(settings).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));

run(process.execPath, ['dist/cli.js', 'features', '--data', data, '--out', features]);
run('uv', ['run', 'python', '-m', 'verifier', ...flags], 'training');
