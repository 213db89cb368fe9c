// Three rounds of `patchjury evolve`, killed while round 2 trains, and resumed. The player is scripted; all else is real.
// npx tsx test/benchmarks/evolve.ts OUT POLICY [FLAG...]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import '../support/environment';
import { CLI, Folder } from '../support/folder';
import { withScriptedServer } from '../support/scripted-server';
import { arithmetic, CHECK, scriptedPolicy } from '../support/socratic';

const [folder = '', policy = '', ...more] = process.argv.slice(2);
const outer = new Folder(resolve(folder));
const repo = arithmetic(outer.folder('repo'));
const out = outer.path('run');
const sizes = ['--rounds', '3', '--tasks', '3', '-n', '2', '--validation-tasks', '2', '--one-shot'];

void withScriptedServer(scriptedPolicy(out), async ({ flags, requests }) => {
  const args = ['evolve', '--repo', repo.root, '--test', CHECK, '--run-code', '--policy', policy, '--out', out];
  const start = (...own: string[]) =>
    spawn(process.execPath, [CLI, ...args, ...sizes, ...flags, ...more, ...own], { stdio: 'inherit' });
  const first = start();
  const watch = setInterval(() => existsSync(`${out}/round-2/train/update`) && first.kill('SIGKILL'), 50);
  console.log('The first command ended with', await once(first, 'close'), `after ${requests.length} requests.\n`);
  clearInterval(watch);
  console.log('The second ended with', await once(start('--resume'), 'close'));
  const repeated = requests.length - new Set(requests.map(({ body }) => body.seed)).size;
  console.log(`${repeated} of ${requests.length} requests were repeats.`);
});
