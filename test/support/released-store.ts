// A store as release 0.1.0 wrote it, and the repository that it belongs to. See write-released-store.ts.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT, type Folder } from './folder';

export const FIXTURE = join(PROJECT, 'test/fixtures/released-store.json');
export const ISSUE = 'The total is negative when the voucher is worth more than the cart.';
export const total = (body: string) => `function total(sum, voucher) {\n  ${body}\n}\nexports.total = total;\n`;

const suite = (name: string, call: string, expected: number) =>
  `const { total } = require('./total');\nrequire('node:test')('${name}', () => require('node:assert').equal(${call}, ${expected}));\n`;

/** Records name commits, so these get the same ids every time. */
export function shopRepository(repo: Folder) {
  const dates = { GIT_AUTHOR_DATE: '2026-01-01T00:00:00Z', GIT_COMMITTER_DATE: '2026-01-01T00:00:00Z' };
  Object.assign(process.env, dates);
  repo.init({ 'total.js': total('return sum - voucher;'), 'total.test.js': suite('subtracts', 'total(5, 2)', 3) });
  repo.branch('right', {
    'total.js': total("console.log('DEBUG', sum);\n  return Math.max(sum - voucher, 0);"),
    'voucher.test.js': suite('is never negative', 'total(1, 3)', 0),
  });
  repo.branch('wrong', { 'total.js': total('return sum;') });
  for (const name of Object.keys(dates)) Reflect.deleteProperty(process.env, name);
  return repo;
}

/** What depends on where the repository is: its path, and the hash of that which starts a worktree's record ids. */
export function placeholdersOf({ root }: Folder) {
  const worktree = createHash('sha256').update(root).digest('hex').slice(0, 16);
  return Object.entries({ '{{root}}': JSON.stringify(root).slice(1, -1), '{{worktree}}': worktree });
}

export function withReleasedStore(repo: Folder) {
  const fill = (text: string) => placeholdersOf(repo).reduce((sum, [mark, value]) => sum.replaceAll(mark, value), text);
  const files = Object.entries<string>(JSON.parse(readFileSync(FIXTURE, 'utf8')));
  return shopRepository(repo).write(Object.fromEntries(files.map(([path, text]) => [fill(path), fill(text)])));
}
