import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PatchError } from '../../core/patch/model';
import { applyText, type Texts } from '../support/apply-text';
import { scratch } from '../support/fixtures';

const settings = { seed: 13, numRuns: Number(process.env.PROPERTY_RUNS ?? 40) };

/** For each old line: whether it goes, and how many new lines come before it. */
const steps = fc.array(
  fc.oneof({ weight: 3, arbitrary: fc.constant<[boolean, number]>([false, 0]) }, fc.tuple(fc.boolean(), fc.nat(2))),
  { minLength: 2, maxLength: 25, size: 'max' },
);

/** The file before, and after each run of edits in turn. The last step has no old line, so it may append. */
function stagesOf(edits: [boolean, number][]) {
  const old = (index: number) => (index < edits.length - 1 ? `old ${index}\n` : '');
  const edited = edits.map(
    ([goes, added], index) =>
      Array.from({ length: added }, (_, count) => `new ${index}.${count}\n`).join('') + (goes ? '' : old(index)),
  );
  const upTo = (end: number) => edited.map((text, index) => (index < end ? text : old(index))).join('');
  return [upTo(0), ...edits.flatMap(([goes], index) => (goes && old(index) ? [] : upTo(index + 1)))];
}

function gitDiffer() {
  const folder = scratch();
  return (before: string, after: string, context: number) => {
    folder.write({ 'a/f': before, 'b/f': after });
    const args = ['diff', '--no-index', '--no-prefix', `-U${context}`, 'a/f', 'b/f'];
    return spawnSync('git', args, { cwd: folder.root, encoding: 'utf8' }).stdout;
  };
}

const withoutIds = (patch: string) => patch.slice(patch.indexOf('--- '));
const orRefused = (patch: string, files: Texts) =>
  applyText(patch, files).catch((error) => void expect(error).toBeInstanceOf(PatchError));

test('a patch that is cut anywhere is refused, or makes only whole edits of the whole patch', async () => {
  const diff = gitDiffer();
  await fc.assert(
    fc.asyncProperty(steps, fc.constantFrom(0, 1, 3), async (edits, context) => {
      const stages = stagesOf(edits);
      const [before, after] = [stages[0]!, stages.at(-1)!];
      fc.pre(before !== after);
      const fromGit = diff(before, after, context);
      for (const patch of [fromGit, withoutIds(fromGit)]) {
        expect(await applyText(patch, { f: before })).toEqual({ f: after });
        for (let end = 1; end < patch.length; end++) {
          // Without git's ids, nothing tells a cut in a hunk's last line from a patch that has been trimmed.
          if (patch !== fromGit && patch[end - 1] !== '\n') continue;
          const result = await orRefused(patch.slice(0, end), { f: before });
          if (result)
            expect(
              stages.map((f) => ({ f })),
              patch.slice(0, end),
            ).toContainEqual(result);
        }
      }
    }),
    settings,
  );
});

test('a patch is refused by the file that it has made, also once that has grown', async () => {
  const diff = gitDiffer();
  await fc.assert(
    fc.asyncProperty(steps, fc.constantFrom(0, 1, 3), async (edits, context) => {
      const stages = stagesOf(edits);
      const [before, after] = [stages[0]!, stages.at(-1)!];
      fc.pre(before !== after);
      const patch = diff(before, after, context);
      await expect(applyText(patch, { f: after })).rejects.toThrow('already has this change');
      expect(await orRefused(withoutIds(patch), { f: after })).toBeUndefined();
      expect(await orRefused(patch, { f: `${after}later\n` })).toBeUndefined();
    }),
    settings,
  );
});

test('the command line refuses what is committed, however the file has moved since, and what is cut', () => {
  const outer = scratch();
  const body = Array.from({ length: 12 }, (_, index) => `step(${index})\n`).join('');
  const repo = outer.folder('repo').init({ 'a.py': body });
  const applied = `${body}finish(all)\n`;
  const append = repo.diff({ 'a.py': applied }).toString();
  outer.write({ append, cut: append.slice(0, -4), bare: repo.write({ 'a.py': applied }).git('diff', '-U0') });
  const refuses = (name: string, cause: string) =>
    expect(repo.run(['apply', `../${name}`])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });

  repo.write({ 'a.py': `# Mine.\n${body}` });
  refuses('cut', 'cut off');
  repo.commit({ 'a.py': `import os\nimport sys\n${applied}` });
  refuses('append', 'already');
  refuses('bare', 'already');
  expect(repo.git('status', '--porcelain')).toBe('');
});
