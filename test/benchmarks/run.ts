// Ranking, review and localization, each beside its baseline, at the usual size and at ten times that.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Command, Option } from 'commander';

const PARTS = ['rank', 'locate', 'batch'];

const { data, repos, beside, only } = new Command('npm run benchmark --')
  .requiredOption('--data <path>', 'labelled groups')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--beside <cli>', "another build's dist/cli.js, to time in the same run")
  .addOption(new Option('--only <parts...>').choices(PARTS).default(PARTS))
  .parse()
  .opts();

for (const part of only) {
  console.log(`\n== ${part}`);
  const flags = ['--data', data, ...(part === 'batch' ? [] : ['--repos', repos])];
  if (beside && part !== 'locate') flags.push('--beside', beside);
  execFileSync(process.execPath, [...process.execArgv, join(__dirname, `${part}.ts`), ...flags], { stdio: 'inherit' });
}
