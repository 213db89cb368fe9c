import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Engine } from '../../core/engine';
import { Codebase } from '../../core/repo/codebase';
import { SourceCache, type SourceFiles } from '../../core/repo/source-files';
import { scratch } from '../support/fixtures';

const AREA = `def area(width, height):\n    return width + height\n${'\n'.repeat(20)}def edge(width):\n    return 4 * width\n`;
const CALLER = 'from shapes import area\n\nprint(area(1, 2))  # a line that is in no index\n';

test('one more candidate is the only one that is parsed, and the ranking is that of a new process', async () => {
  const outer = scratch();
  const repo = outer.folder('repo').init({ 'shapes.py': AREA, 'use.py': CALLER });
  const versions = [
    AREA.replace('4 *', '2 *'),
    AREA.replace('+', '*'),
    AREA.replace('width + height', 'height * width'),
  ];
  const sources = versions.map((text, at) => {
    outer.write({ [`${at}.patch`]: repo.diff({ 'shapes.py': text }) });
    return { id: `../${at}.patch`, location: `../${at}.patch` };
  });
  const engine = new Engine({ device: 'cpu' });
  onTestFinished(() => engine.close());
  const workspace = await engine.openWorkspace(repo.root);
  await workspace.assess({ sources: sources.slice(0, 2) });
  const parse = vi.spyOn(engine.syntax, 'parse');
  const { ranking } = await workspace.assess({ sources });

  const parsed = parse.mock.calls.map(([, { text }]) => text).filter((text) => text && text !== AREA);
  expect(parsed).toEqual([versions[2]]);
  // A finding that depends on the rivals has appeared on a candidate that was not read again.
  expect(ranking.candidates.find(({ id }) => id === '../0.patch')!.findings[0].rule).toBe('missed-place');
  const fresh = repo.json('rank', ['--device', 'cpu', ...sources.map(({ id }) => id)]);
  expect(JSON.parse(JSON.stringify(ranking.candidates))).toEqual(fresh.candidates);
});

test('callers come from the index and the commit, whatever the disk holds, and the index has no copy of the code', async () => {
  const callers = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`use${at}.py`, `${CALLER}n = ${at}\n`]));
  const repo = scratch().init({ 'shapes.py': AREA, 'other.py': 'x = 1\n', ...callers });
  const commit = repo.git('rev-parse', 'HEAD').trim();
  const holders = async () => {
    const code = new Codebase((await new SourceCache().read(repo.root, commit)) as SourceFiles, []);
    return Object.fromEntries(code.filesWith('area', 'a.py').map(({ path, text }) => [path, text]));
  };
  expect(await holders()).toEqual({ 'shapes.py': AREA, ...callers });

  // As long as before, so that only the content tells them apart.
  for (const [path, text] of Object.entries(callers)) repo.write({ [path]: text.replace('area(', 'aera(') });
  repo.write({ 'other.py': 'area\n' }).git('rm', '-qf', 'shapes.py');
  expect(await holders()).toEqual({ 'shapes.py': AREA, ...callers });

  const cache = process.env.PATCHJURY_CACHE!;
  const packs = readdirSync(cache, { recursive: true, encoding: 'utf8' })
    .map((name) => join(cache, name))
    .filter((path) => statSync(path).isFile());
  expect(packs).not.toEqual([]);
  expect(packs.filter((path) => readFileSync(path).includes('in no index'))).toEqual([]);
});
