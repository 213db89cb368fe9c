// What the trial adds to the ranking on real issues of Django and sympy. It sees the repository's tests at the base
// commit and tests that models wrote without the fix, and never the tests that decided the labels.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { sample, type Sampled } from './trial/sample';
import { score } from './trial/score';
import { tryGroup } from './trial/try-group';

const flags = new Command('tsx test/benchmarks/trial.ts')
  .requiredOption('--data <dir>', 'the tables of labelled groups, with generated-tests')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .requiredOption('--folds <dir>', 'holds fold-N.onnx')
  .requiredOption('--python <file>', 'Python 3.9 with mpmath, asgiref, sqlparse, pytz and pytest')
  .requiredOption('--out <dir>', 'gets a file for each issue. Issues that have one are not run again')
  .option('--issues <count>', 'the size of the sample', Number, 64)
  .option('--score-only', 'run nothing, and score the issues that have a file')
  .parse()
  .opts();

async function main() {
  const fileOf = ({ issue }: Sampled) => join(flags.out, `${issue.id}.json`);
  const sampled = await sample(flags.data, flags.repos, flags.issues);
  const cache = resolve(flags.out, 'bytecode');
  mkdirSync(cache, { recursive: true });
  for (const one of flags.scoreOnly ? [] : sampled) {
    if (existsSync(fileOf(one))) continue;
    const tried = await tryGroup(one, resolve(flags.python), cache);
    writeFileSync(fileOf(one), JSON.stringify(tried));
    console.error(`${one.issue.id}: ${tried.seconds.toFixed(0)} s`);
  }
  const done = sampled.filter((one) => existsSync(fileOf(one)));
  if (done.length === 0) throw new Error(`${flags.out} holds no results.`);
  const groups = done.map((one) => ({ ...one, tried: JSON.parse(readFileSync(fileOf(one), 'utf8')) }));
  score(groups, flags.repos, flags.folds);
}

void main();
