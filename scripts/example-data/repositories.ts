import { mkdir } from 'node:fs/promises';
import type { FileChange } from '../../core/patch/tree';
import { git } from '../../core/repo/git';
import { sourceOf, type Bug, type ExampleRepository } from './bugs';
import { changeOf } from './candidates';

export const TEST_COMMAND = 'python3 -B -m unittest -v';
const TEST_FILE = 'test_all.py';
// With a fixed author and time, the same seed gives the same commits.
const COMMITTER = 'Patchjury <patchjury@localhost> 946684800 +0000';

function testOf({ module, name, wanted }: Bug, title: string, inputs: readonly [number, number][]): string {
  const checks = inputs.map(([a, b]) => `        self.assertEqual(${module}.${name}(${a}, ${b}), ${wanted(a, b)})\n`);
  return `\n    def test_${title}(self):\n${checks.join('')}`;
}

function testsOf(bugs: readonly Bug[]): string {
  const imports = bugs.map(({ module }) => `import ${module}\n`).join('');
  const tests = bugs.map((bug) => testOf(bug, bug.module, [bug.harmless])).join('');
  return `import unittest\n\n${imports}\n\nclass Test(unittest.TestCase):${tests}`;
}

/** The change that adds the test of a bug, and the names of the tests as unittest prints them. */
export function hiddenTestOf(
  { bugs }: ExampleRepository,
  bug: Bug,
): { change: FileChange; failing: string[]; passing: string[] } {
  const before = testsOf(bugs);
  return {
    change: changeOf(TEST_FILE, before, before + testOf(bug, 'issue', bug.inputs)),
    failing: ['test_all.Test.test_issue'],
    passing: bugs.map(({ module }) => `test_all.Test.test_${module}`),
  };
}

/** Each commit has one bug, and mends the one before. Returns them in the order of the bugs. */
export async function writeRepository(folder: string, { bugs }: ExampleRepository): Promise<string[]> {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const file = (path: string, text: string): string => `M 100644 inline ${path}\n${data(text)}`;
  const commits = bugs.map((bug) => [
    `commit refs/heads/main\ncommitter ${COMMITTER}\n${data(`Synthetic bug ${bug.id}`)}`,
    file(TEST_FILE, testsOf(bugs)),
    ...bugs.map((one) => file(one.file, sourceOf(one, [`return ${one === bug ? one.broken : one.fixes[0]}`]))),
  ]);
  await mkdir(folder, { recursive: true });
  await git(folder, ['init', '--quiet', '--template=', '--initial-branch=main']);
  await git(folder, ['fast-import', '--quiet'], { input: commits.flat().join('') });
  await git(folder, ['reset', '--quiet', '--hard']);
  return (await git(folder, ['rev-list', '--reverse', 'main'])).toString().trim().split('\n');
}
