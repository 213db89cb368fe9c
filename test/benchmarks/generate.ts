// Runs the generator on real tasks with a real model, and counts how the attempts end. It runs no tests.
// Usage: tsx test/benchmarks/generate.ts DATA REPOS OUT COUNT OWNER/NAME,… [options of patchjury generate]
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Generation } from '../../core';
import { readLocatedTasks } from '../../lab/data/located-tasks';
import { CLI } from '../support/folder';

async function main([data = '', repos = '', out = '', count = '', names = '', ...flags]: string[]): Promise<void> {
  const tasks = (await readLocatedTasks(data))
    .filter(({ repo, issue }) => names.split(',').includes(repo) && issue.length >= 200)
    .sort((first, second) => first.issue.length - second.issue.length)
    .slice(0, Number(count));
  const outcomes = new Map<string, number>();
  for (const { id, repo, base_commit, issue, gold_files = [] } of tasks) {
    // A clone keeps the traces, which a bare repository does not.
    const clone = resolve(out, repo);
    if (!existsSync(clone)) execFileSync('git', ['clone', '-q', '--shared', '--no-checkout', join(repos, repo), clone]);
    const where = ['--repo', clone, '--base', base_commit, '--out', join(out, 'patches', id)];
    const args = [CLI, 'generate', '--issue', '-', '-n', '1', '--format', 'json', ...where, ...flags];
    const { stdout, stderr } = spawnSync(process.execPath, args, { input: issue, encoding: 'utf8' });
    if (stdout === '') throw new Error(`${id}: ${stderr}`);
    const { candidates, failures } = JSON.parse(stdout) as Generation;
    for (const attempt of [...candidates, ...failures]) {
      const edited = 'files' in attempt ? attempt.files : [];
      const isOnTarget = edited.some((file) => gold_files.includes(file));
      const result = edited.length === 0 ? 'no patch' : `a patch to ${isOnTarget ? 'a' : 'no'} gold file`;
      const outcome = `${attempt.ending}, ${result}`;
      outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
      console.log(id, outcome, attempt.traceId, attempt.usage, attempt.problem ?? '');
    }
  }
  console.table(outcomes);
}

void main(process.argv.slice(2));
