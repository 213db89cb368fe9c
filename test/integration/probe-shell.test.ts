import { expect, test } from 'vitest';
import { shell } from '../../core/evidence/probes/shell';
import { probing, syntaxReader, tableOf, type Table } from '../support/probing';
import { trialProject } from '../support/trial-project';

test('a shell probe is split into commands, each with its here-document', async () => {
  const parts = ['a=1', 'cat <<E; echo b\nx\nE', 'f() {\n  ls |\n wc\n}', 'sleep 1 &'];
  expect(await shell.split(`#!/bin/sh\n${parts.join('\n')}\n`, 'p.sh', syntaxReader())).toEqual(parts);
  await expect(shell.split('ls\necho "a', 'p.sh', syntaxReader())).rejects.toThrow('p.sh, line 2');
});

test.skipIf(process.platform === 'win32')('commands carry their state on, past one that does not end', async () => {
  const { repo } = trialProject({ 'sub/data.txt': 'a' });
  await probing(shell, repo, async (run) => {
    const table: Table = [
      ['set -eu', 'runs'],
      ['cd sub', 'runs'],
      ['word="a  b"', 'runs'],
      ['say() { echo "$word" >&2; return 4; }', 'runs'],
      ['say', 'prints "a  b"; status 4'],
      ['echo $?', 'prints "4"'],
      ['test -e new', 'status 1'],
      ['echo b | tee new >>data.txt', 'status 0'],
      ['word=lost; cd ..; echo bye; exit 3', 'prints "bye"; exits with 3'],
      ['kill -9 $$', 'crashes'],
      ['cat data.txt; say', 'prints "ab\\na  b"; status 4'],
    ];
    for (let time = 0; time < 2; time++) expect(await tableOf(run, table)).toEqual(table);
    const endless: Table = [['sleep 600', 'hangs']];
    expect(await tableOf(run, endless, [], 100)).toEqual(endless);
    expect((await run(['yes', 'echo $a'], ['a=1'])).outcomes).toEqual([{ ends: 'hangs' }, { printed: '1\n' }]);
  });
});
