import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratch } from '../support/fixtures';
import type { Files } from '../support/folder';
import { apply, repositoryWith, undo, worktreeOf } from '../support/git-setup';

const SEED = 20261229;
const RUNS = Math.ceil(Number(process.env.PROPERTY_RUNS ?? 80) / 5);

const FILTERS = {
  'filter.crypt.clean': 'base64',
  'filter.crypt.smudge': 'base64 -di',
  'filter.crypt.required': 'true',
  'filter.a=b.clean': 'tr a-z n-za-m',
  'filter.a=b.smudge': 'tr a-z n-za-m',
  'filter.lossy.clean': "sed '/^output/d'",
  'core.safecrlf': 'false',
};
const attributes = fc
  .record({
    endings: fc.constantFrom('', '', 'text', '-text', 'text=auto', 'eol=crlf', 'text eol=lf', 'text=auto eol=crlf'),
    filter: fc.constantFrom('', '', 'filter=crypt', 'filter=a=b', 'filter=lossy', 'filter=undefined'),
    ident: fc.constantFrom('', '', 'ident'),
    encoding: fc.constantFrom('', '', '', 'working-tree-encoding=UTF-16LE', 'working-tree-encoding=ISO-8859-1'),
  })
  // Git decodes what the filter prints, and these two do not print UTF-16.
  .filter(({ filter, encoding }) => !(/crypt|lossy/.test(filter) && encoding.includes('UTF-16')));
const lines = fc.array(fc.constantFrom('one', 'two', 'three', '$Id$', 'café', 'output 1', ''), { maxLength: 6 });
const file = fc.record({
  name: fc.constantFrom('f', 'sub/g', 'sub/deep/h', 'with space', 'st*r[1]', 'é"q'),
  attributes,
  ending: fc.constantFrom('\n', '\r\n'),
  old: lines,
  added: lines,
  fate: fc.constantFrom('edit', 'edit', 'edit', 'add', 'delete', 'mode', 'keep'),
});
const files = fc.uniqueArray(file, { minLength: 3, maxLength: 6, selector: ({ name }) => name });
const settings = fc.record({
  'core.autocrlf': fc.constantFrom('false', 'false', 'true', 'input'),
  'core.eol': fc.constantFrom('native', 'native', 'crlf'),
});

test('under any attributes, apply writes what git apply does, a branch holds what git add would, and undo restores all', async () => {
  await fc.assert(
    fc.asyncProperty(files, settings, async (all, config) => {
      const [before, after]: [Files, Files] = [{ 'plain.txt': 'a\n' }, { 'plain.txt': 'b\n' }];
      const rules = all.map(({ name, attributes: own, ending, old, added, fate }, index) => {
        const path = `${name}.${index}`;
        const encoding = own.encoding.includes('UTF-16') ? 'utf16le' : own.encoding ? 'latin1' : 'utf8';
        const bytes = (some: string[]) => Buffer.from([path, ...some, ''].join(ending), encoding);
        if (fate !== 'add') before[path] = bytes(old);
        if (fate === 'delete') after[path] = null;
        else if (fate === 'mode') after[path] = { executable: bytes(old) };
        else if (fate !== 'keep') after[path] = bytes([...old.slice(1), ...added]);
        return `*.${index} ${Object.values(own).join(' ')}\n`;
      });
      before['.gitattributes'] = rules.join('');
      const { outer, repo } = repositoryWith(before, { ...FILTERS, ...config }, scratch());
      repo.write(Object.fromEntries(Object.keys(before).map((path) => [path, null]))).git('checkout', '-q', '.');
      const original = repo.snapshot();
      const treeOf = (revision: string) => repo.git('ls-tree', '-r', revision);

      const agent = worktreeOf(repo).write(after);
      await apply(repo, '../agent', 'from-worktree');
      agent.commit({});
      expect(treeOf('from-worktree')).toBe(treeOf('agent'));

      outer.write({ p: repo.gitBytes('diff', '--binary', 'main', 'agent') });
      await apply(repo, '../p', 'from-patch');
      await apply(repo, '../p');
      const ours = repo.snapshot();
      await undo(repo);
      expect(repo.snapshot()).toEqual(original);
      repo.git('apply', '../p');
      expect(ours).toEqual(repo.snapshot());
      repo.commit({});
      expect(treeOf('from-patch')).toBe(treeOf('main'));
    }),
    { seed: SEED, numRuns: RUNS, endOnFailure: true },
  );
});
