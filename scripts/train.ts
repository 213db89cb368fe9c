import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { run } from './run';

interface Flags {
  data: string;
  seed: string;
  repos?: string;
  locator?: string;
  credit?: true;
  out?: string;
  folds?: string;
  steps?: string;
}

const { data, repos, locator, credit, out, folds, seed, steps } = new Command('npm run train --')
  .description('Compute features with the core, then train the verifier or another model in Python. Needs uv.')
  .requiredOption('--data <path>', 'labelled groups: a JSON Lines file, or a folder of tables')
  .addOption(
    new Option('--repos <dir>', 'also read the patches against <dir>/owner/name, as a ranking does').conflicts([
      'locator',
      'credit',
    ]),
  )
  .option('--locator <repos>', "train the localizer instead, reading each task's repository from <repos>/owner/name")
  .addOption(new Option('--credit', "train BoostAPR's reward models instead").conflicts('locator'))
  .option('--out <path>', 'the model to write (default: models/verifier.onnx, or for the others the folder models)')
  .option('--folds <dir>', 'also write the out-of-fold models that "patchjury eval --folds" reads')
  .option('--seed <number>', 'the random seed', '0')
  .option('--steps <number>', 'optimizer steps for each member of the ensemble')
  .parse()
  .opts<Flags>();

const model = credit
  ? { name: 'credit', out: 'models', features: 'credit-features', flags: ['--credit'] }
  : locator === undefined
    ? { name: 'verifier', out: 'models/verifier.onnx', features: 'features', flags: repos ? ['--repos', repos] : [] }
    : { name: 'locator', out: 'models', features: 'locator-features', flags: ['--locate', '--repos', locator] };
const features = resolve('build', model.features);
const settings = { features, out: resolve(out ?? model.out), folds: folds && resolve(folds), seed, steps };
const flags = Object.entries(settings).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));

run(process.execPath, ['dist/cli.js', 'features', '--data', data, '--out', features, ...model.flags]);
run('uv', ['run', 'python', '-m', model.name, ...flags], 'training');
