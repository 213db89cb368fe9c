// What the sandbox adds to a command, and how long a checkout with a large node_modules takes to be ready.
import { execFileSync } from 'node:child_process';
import { Command } from 'commander';
import { withCheckouts } from '../../core/checkout/checkouts';
import { describeSandbox } from '../../core/checkout/sandbox/find-sandbox';
import { CLI, Folder } from '../support/folder';
import { median, time, type Timings } from './timing';

const PACKAGES = 1000;
const FILES_EACH = 20;
const COMMANDS = 100;
const ROUNDS = 5;

const { beside } = new Command()
  .option('--beside <cli.js>', 'another build, to time the same ranking with')
  .parse()
  .opts();

function project(outer: Folder) {
  const repo = outer.folder('repo').init({ '.gitignore': 'node_modules\n', 'app.js': 'exports.n = 0;\n' });
  for (let index = 0; index < PACKAGES * FILES_EACH; index++) {
    repo.write({ [`node_modules/p${index % PACKAGES}/f${index}.js`]: `exports.n = ${index};\n`.repeat(50) });
  }
  const patches = [1, 2, 3, 4].map((n) => {
    outer.write({ [`${n}.patch`]: repo.diff({ 'app.js': `exports.n = ${n};\n` }) });
    return outer.path(`${n}.patch`);
  });
  return { repo, patches };
}

async function main() {
  const outer = Folder.temporary();
  const { repo, patches } = project(outer);
  const timings: Timings = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const [title, options] of Object.entries({ sandbox: {}, 'no sandbox': { sandbox: false } })) {
      const start = performance.now();
      await withCheckouts({ root: repo.root, commit: 'HEAD' }, options, undefined, async ({ open }) => {
        const checkout = await open(options);
        (timings[`first checkout, ${title}`] ??= []).push(performance.now() - start);
        await time(timings, `next checkout, ${title}`, () => open(options));
        for (let count = 0; count < COMMANDS / ROUNDS; count++) {
          await time(timings, `a command, ${title}`, () => checkout.run('true'));
        }
      });
    }
    for (const cli of [CLI, ...(beside ? [beside] : [])]) {
      const args = [cli, 'rank', '--test', 'true', ...patches];
      await time(timings, `rank --test true, 4 candidates, ${cli}`, () =>
        execFileSync(process.execPath, args, { cwd: repo.root, stdio: 'ignore' }),
      );
    }
  }
  console.log((await describeSandbox()).description);
  for (const [title, values] of Object.entries(timings))
    console.log(`${median(values).toFixed(1).padStart(9)} ms  ${title}`);
  outer.remove();
}

void main();
