import { expect, test } from 'vitest';
import { ISSUE, VERSIONS } from '../support/cart';
import { cart } from '../support/fixtures';
import { edit, fixWith, generateIn, submit } from '../support/generator';
import { runCli, withScriptedServer } from '../support/scripted-server';

const noisy = (text: string) => text.replace(/^( +)return /m, '$1print("debug")\n$1return ');
const names = (skills: { name: string }[]) => skills.map(({ name }) => name);

test('rejected candidates and failing traces give skills with no model, and the generator is given them', async () => {
  const { outer, repo } = cart();
  const versions = { a: VERSIONS.clamp, b: VERSIONS.swapped, c: VERSIONS.stray };
  for (const [id, text] of Object.entries(versions))
    outer.write({ [`${id}.patch`]: repo.diff({ 'cart.py': noisy(text) }) });
  expect(repo.run(['skills', 'distil']).stdout).toContain('nothing to learn from');
  const clumsy = [{ calls: [edit('cart.py', 'no such text', 'x'), edit('basket.py', 'a', 'b')] }];
  repo.run(['rank', '../a.patch', '../b.patch']);
  repo.run(['reject', '../a.patch', '../b.patch']);
  const failures = (await generateIn(repo, clumsy, {}, { count: 2 })).failures;
  // Two attempts at one issue are one support.
  expect(JSON.parse(repo.run(['skills', 'learn', '--format', 'json']).stdout).added).toEqual([]);
  repo.run(['rank', '--issue', '../issue.md', '../c.patch']);
  repo.run(['reject', '../c.patch']);
  const [other] = (await generateIn(repo, clumsy, { issue: 'Prices are rounded.' })).failures;
  await generateIn(repo, [{ text: 'I would clamp it.' }]);

  expect(repo.json('skills', [])).toMatchObject({ skills: [] });
  const report = JSON.parse(repo.run(['skills', 'learn', '--format', 'json']).stdout);
  expect(names(report.added).sort()).toEqual([
    'Avoid debug-output',
    'Change course after an error',
    'Copy the text to replace exactly',
    'Use only paths that you have seen',
  ]);
  expect(report.dropped).toContain('Act through the tools');
  const written = repo.read('.patchjury/skills/copy-the-text-to-replace-exactly.md');
  expect([...failures, other!].filter(({ traceId }) => written.includes(`- ${traceId}\n`))).toHaveLength(2);
  const before = repo.snapshot();
  repo.run(['skills', 'distil']);
  expect(repo.snapshot()).toEqual(before);

  repo.write({
    '.patchjury/skills/dates.md': '# Dates\n## Conditions\n- Daylight saving\n## Operations\n1. Mind the zone.\n',
    '.patchjury/skills/broken.md': 'To do',
  });
  const fix = [fixWith(edit('notes.py', '', 'x = 1'))];
  const { requests, skills, notes } = await generateIn(repo, fix);
  expect(skills).toHaveLength(4);
  expect(requests[0]!.text).toContain('1. Look at the lines just before editing them.');
  expect(requests[0]!.text).not.toContain('Mind the zone');
  expect(notes).toEqual([expect.stringMatching(/^Passed over .*broken\.md: it has no title/)]);
  expect((await generateIn(repo, fix, { useSkills: false })).requests[0]!.text).not.toContain('<skills-');
  const listed = repo.run(['skills', '--issue', '-'], { input: ISSUE });
  expect([listed.stdout.match(/fits the issue/g)?.length, listed.stderr]).toEqual([
    4,
    expect.stringContaining('broken.md'),
  ]);
});

test('a model draws skills from passing and failing attempts, and may cite only those that it was shown', async () => {
  const { repo } = cart();
  const { candidates } = await generateIn(
    repo,
    ({ body }) => ({ calls: [edit('rates.py', '', `RATE = ${body.seed}`), submit()] }),
    {},
    { count: 2, seed: 1, jobs: 1 },
  );
  await withScriptedServer([{ text: 'The rate is a guess. \\boxed{}' }], ({ flags }) =>
    runCli(repo, ['rank', 'gen-2', '--issue', '-', '--judge', 'reason', ...flags], { input: 'The rate is wrong.' }),
  );
  await withScriptedServer([{ calls: [edit('rates.py', 'RATE', 'LEVEL'), submit()] }], async ({ flags, requests }) => {
    await runCli(repo, ['refine', 'gen-2', ...flags]);
    expect(requests[0]!.text).toMatch(/The rate is wrong[^]*A judge said of it:\n.*\nThe rate is a guess/);
  });
  repo.run(['reject', 'gen-2']);
  repo.run(['rank', 'gen-1', '--issue', '../issue.md']);
  repo.run(['choose', 'gen-1']);
  const lesson = {
    description: 'See ![x](http://example.com/a.png)',
    conditions: ['Always'],
    operations: ['Name it.'],
  };
  const skills = [
    { ...lesson, name: '../../Name constants', support: [1, 2] },
    { name: 'Made up', description: 'Else.', conditions: ['Always'], operations: ['Guess.'], support: [1, 1, 7] },
  ];
  await withScriptedServer([{ text: `Here: ${JSON.stringify({ skills })}` }], async ({ flags, requests }) => {
    const { stdout } = await runCli(repo, ['skills', 'learn', '--format', 'json', ...flags]);
    expect(requests[0]!.text).toMatch(/RATE = 1[^]*It passed: the user took it/);
    expect(requests[0]!.text).toMatch(
      /The rate is wrong[^]*RATE = 2[^]*Criticism: The rate is a guess.*\nIt failed: the user rejected it/,
    );
    const { added, dropped } = JSON.parse(stdout);
    expect(dropped).toContain('Made up');
    const mine = added.find(({ file }: { file: string }) => file === repo.path('.patchjury/skills/name-constants.md'));
    expect(mine.support.sort()).toEqual(candidates.map(({ traceId }) => traceId).sort());
  });
});
