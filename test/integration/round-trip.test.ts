import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from '../../core/engine';
import { applyPatch } from '../../core/patch/apply';
import { PatchError } from '../../core/patch/model';
import { decodePatch, readPatch } from '../../core/patch/read';
import { scratch } from '../support/fixtures';
import type { Files } from '../support/folder';

const SEED = 20261225;
const RUNS = Number(process.env.PROPERTY_RUNS ?? 80);

// Lines that a careless reader would take for patch syntax, and few enough of them to repeat often.
const AWKWARD = [
  '',
  ' ',
  'x',
  'x',
  'y',
  '}',
  '-- a/f',
  '++ b/f',
  '- ',
  '--',
  '@@ -1 +1 @@',
  'diff --git a/f b/f',
  '```',
  '\\ No newline at end of file',
  '<<<<<<< SEARCH',
  '*** Begin Patch',
  '\t',
  '\xE9',
  '\xC3\xA9',
  '\xEF\xBB\xBF',
  '\x1b[31m',
  'a\rb',
];
const NAMES = [
  'f',
  'a/f',
  'b/f',
  'src/deep/x.txt',
  'with space.txt',
  'x b/y',
  'é한.txt',
  'quo"te',
  'tab\there',
  '-dash',
  'src/z',
];

const line = fc
  .tuple(
    fc.oneof(
      fc.constantFrom(...AWKWARD),
      fc.nat(50).map((n) => `line ${n}`),
    ),
    fc.constantFrom('\n', '\n', '\n', '\r\n'),
  )
  .map((parts) => parts.join(''));
const splice = fc.record({ at: fc.nat(40), remove: fc.nat(3), insert: fc.array(line, { maxLength: 3 }) });
const file = fc.record({
  name: fc.constantFrom(...NAMES),
  lines: fc.array(line, { maxLength: 40, size: 'max' }),
  splices: fc.array(splice, { maxLength: 4 }),
  openEnds: fc.tuple(fc.boolean(), fc.boolean()),
  kinds: fc.tuple(
    ...[0, 1].map(() => fc.constantFrom('text', 'text', 'text', 'text', 'executable', 'binary', 'link', 'absent')),
  ),
  move: fc.constantFrom('stay', 'stay', 'stay', 'rename', 'copy', 'into folder'),
});
const edits = fc.uniqueArray(file, { minLength: 1, maxLength: 4, selector: ({ name }) => name });

function sides(files: typeof edits extends fc.Arbitrary<infer T> ? T : never) {
  const [before, after]: Files[] = [{}, {}];
  for (const { name, lines, splices, openEnds, kinds, move } of files) {
    const edited = splices.reduce((all, { at, remove, insert }) => all.toSpliced(at, remove, ...insert), lines);
    const [old, next] = [lines, edited].map((content, side) => {
      const text = openEnds[side] ? content.join('').replace(/\n$/, '') : content.join('');
      const bytes = Buffer.from(kinds[side] === 'binary' ? `\0${text}` : text, 'latin1');
      if (kinds[side] === 'absent') return undefined;
      return kinds[side] === 'link'
        ? { link: `target-${content.length}` }
        : kinds[side] === 'executable'
          ? { executable: bytes }
          : bytes;
    });
    if (old) before[name] = old;
    if (old && (move !== 'copy' || !next)) after[name] = null;
    if (next) after[move === 'stay' ? name : move === 'into folder' ? `${name}/inner` : `${name}.moved`] = next;
  }
  return { before, after };
}

test('what git diffs, apply writes exactly as git apply does, and undo takes back', async () => {
  const outer = scratch();
  let [run, comparedWithGit] = [0, 0];
  const flags = fc.constantFrom([], ['-U1'], ['-U8'], ['--no-renames'], ['-C', '-C'], ['--full-index'], ['--patience']);
  await fc.assert(
    fc.asyncProperty(edits, flags, fc.context(), async (files, diffFlags, context) => {
      const { before, after } = sides(files);
      const repo = outer.folder(`run-${run++}`).init(before);
      const original = repo.snapshot();
      const intended = repo.commit(after).git('rev-parse', 'HEAD').trim();
      const patch = repo.gitBytes('diff', '--binary', ...diffFlags, 'HEAD~1', 'HEAD');
      repo.git('reset', '-q', '--hard', 'HEAD~1');
      fc.pre(patch.length > 0);
      outer.write({ 'change.patch': patch });
      context.log(patch.toString());

      const workspace = await new Engine().openWorkspace(repo.root);
      const { notes } = await workspace.apply({ id: 'change', location: outer.path('change.patch') });
      const ours = repo.snapshot();
      await workspace.undo();
      expect(repo.snapshot()).toEqual(original);
      // Git refuses a few of its own diffs, such as one that puts a folder where it moves a link away.
      if (spawnSync('git', ['apply', outer.path('change.patch')], { cwd: repo.root }).status === 0) comparedWithGit++;
      else repo.git('reset', '-q', '--hard', intended);
      expect(ours).toEqual(repo.snapshot());
      expect(notes).toEqual(['No decision was recorded, as no ranking holds change.']);
      repo.remove();
    }),
    // Each run starts a dozen processes, so shrinking would take minutes.
    { seed: SEED, numRuns: RUNS, endOnFailure: true },
  );
  expect(comparedWithGit).toBeGreaterThan(0.9 * RUNS);
});

test('a damaged patch is read or refused with a reason, and never crashes', async () => {
  const repo = scratch().init({ 'a.txt': 'one\ntwo\nthree\n', 'b.bin': '\0one', 'c.txt': 'c\n' });
  const tree = (await new Engine().openWorkspace(repo.root)).repository!.treeAt('HEAD');
  const samples = [
    decodePatch(
      repo.diff({ 'a.txt': 'one\n2\nthree', 'b.bin': '\0two', 'c.txt': null, 'd.txt': 'c\n', e: { link: 'a.txt' } }),
    ),
    '*** Begin Patch\n*** Update File: a.txt\n@@ one\n-two\n+2\n*** Add File: n\n+n\n*** End Patch\n',
    'a.txt\n```\n<<<<<<< SEARCH\ntwo\n=======\n2\n>>>>>>> REPLACE\n```\n',
  ];
  const damage = fc.array(
    fc.tuple(fc.nat(700), fc.nat(12), fc.constantFrom('', '\n', '@@', '-', '+', '"', '\\', '9', '\0', '/')),
    { maxLength: 5 },
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...samples), damage, async (sample, cuts) => {
      const text = cuts.reduce(
        (all, [at, length, insert]) => all.slice(0, at % all.length) + insert + all.slice((at % all.length) + length),
        sample,
      );
      try {
        expect((await applyPatch(readPatch(text), tree)).changes.length).toBeGreaterThan(0);
      } catch (error) {
        expect(error).toBeInstanceOf(PatchError);
      }
    }),
    { seed: SEED, numRuns: RUNS * 15 },
  );
});
