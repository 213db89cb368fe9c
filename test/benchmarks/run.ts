// Ranking, review and localization, each beside its baseline, at the usual size and at ten times that.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Command, Option } from 'commander';

const PARTS = ['rank', 'locate', 'batch'];

const { data, repos, only } = new Command('npm run benchmark --')
  .requiredOption('--data <path>', 'labelled groups')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .addOption(new Option('--only <parts...>').choices(PARTS).default(PARTS))
  .parse()
  .opts();

for (const part of only) {
  console.log(`\n== ${part}`);
  const flags = ['--data', data, ...(part === 'batch' ? [] : ['--repos', repos])];
  execFileSync(process.execPath, [...process.execArgv, join(__dirname, `${part}.ts`), ...flags], { stdio: 'inherit' });
}
