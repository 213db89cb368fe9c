import * as fs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { CodeIndex } from '../../core/locate/index/code-index';
import { WatchedListing } from '../../core/locate/index/watched-listing';
import { Locator } from '../../core/locate/locator';
import { Repository } from '../../core/repo/repository';
import { SyntaxReader } from '../../core/repo/syntax';
import type { Folder } from '../support/folder';
import { COUPON_ISSUE, COUPONS, filesOf, filler, shop } from '../support/shop';

async function indexOf(repo: Folder) {
  const index = new CodeIndex(repo.root, await Repository.find(repo.root), new SyntaxReader());
  onTestFinished(() => index.stopWatching());
  return async (willRepeat = false) =>
    (await index.view({ willRepeat }, {})).files.map(({ facts, id }) => `${facts.path} ${id}`);
}

test.runIf(process.platform === 'linux')('a running process is told what was saved, and nothing else', async () => {
  const { repo } = shop();
  const listing = new WatchedListing(repo.root);
  onTestFinished(() => listing.distrust());
  const next = async () => {
    const { paths, changed } = await listing.list({}, true);
    await paths;
    return changed && [...changed];
  };
  expect([await next(), await next()]).toEqual([undefined, []]);
  repo.write({ 'shop/coupons.py': 'x = 1\n' });
  expect(await next()).toEqual(['shop/coupons.py']);
  repo.write(filler(300));
  expect([await next(), await next()]).toEqual([undefined, []]);
});

test('after any run of edits, checkouts and bursts, a running index equals a new one', async () => {
  const { outer, repo } = shop({ '.gitignore': 'out/\n' });
  repo.branch('other', { 'shop/coupons.py': 'y = 2\n', 'extra/deep/more.py': 'z = 3\n' });
  fs.mkdirSync(repo.path('empty/inner'), { recursive: true });
  const first = repo.git('rev-parse', 'HEAD').trim();
  let count = 0;
  const write = (path: string) => repo.write({ [path]: `value = ${++count % 10}\n` });
  const steps = {
    save: () => write('shop/invoice.py'),
    create: () => write(`shop/new${count}.py`),
    inEmptyFolder: () => write(`empty/inner/new${count}.py`),
    inNewFolder: () => write(`made${count}/deep/new.py`),
    remove: () => fs.rmSync(repo.path('shop/shipping.py'), { force: true }),
    saveByRename: () => write('draft') && fs.renameSync(repo.path('draft'), repo.path('shop/shipping.py')),
    swapFolder: () => {
      fs.renameSync(repo.path('shop'), outer.path(`old${++count}`));
      write('shop/invoice.py');
    },
    throughHardLink: () => {
      write('shop/linked.py');
      fs.linkSync(repo.path('shop/linked.py'), outer.path(`link${count}`));
    },
    burst: () => repo.write(filler(150 + (++count % 10))),
    checkOut: () => repo.git('checkout', '-qf', ++count % 2 ? 'other' : first),
    ignore: () => repo.write({ '.gitignore': ++count % 2 ? 'empty/\n' : '' }),
    exclude: () => repo.write({ '.git/info/exclude': ++count % 2 ? 'shop/new*\n' : '' }),
    trackIgnored: () => write('out/kept.py') && repo.git('add', '-f', 'out/kept.py'),
    saveIgnored: () => write('out/kept.py'),
  };
  const running = await indexOf(repo);
  await running(true);
  const names = Object.keys(steps) as (keyof typeof steps)[];
  for (const name of [...names, ...fc.sample(fc.constantFrom(...names), { seed: 18, numRuns: 30 })]) {
    steps[name]();
    expect(await running(), name).toEqual(await (await indexOf(repo))());
  }
});

test('a write that raises no event in the tree is noticed', async () => {
  const { outer, repo } = shop({ 'shop/spare.py': 'def redeem_coupon():\n    pass\n' });
  fs.linkSync(repo.path('shop/invoice.py'), outer.path('early'));
  const locator = new Locator();
  onTestFinished(() => locator.close());
  const best = async () => filesOf(await locator.locate(repo.root, { issue: COUPON_ISSUE }))[0];
  await locator.prepare(repo.root);
  expect(await best()).toBe('shop/coupons.py');

  fs.linkSync(repo.path('shop/coupons.py'), outer.path('late'));
  fs.writeFileSync(outer.path('late'), 'nothing = None\n');
  expect(await best()).toBe('shop/spare.py');
  fs.writeFileSync(outer.path('early'), COUPONS);
  expect(await best()).toBe('shop/invoice.py');
});
