import { expect, test } from 'vitest';
import { Jury, type Ranking } from '../../core';
import { scratch } from '../support/fixtures';
import type { Files } from '../support/folder';

function reviewed(base: Files, change: Files, issue: string, ...flags: string[]) {
  const outer = scratch();
  const repo = outer.folder('repo').init(base);
  outer.write({ 'a.patch': repo.diff(change), 'issue.md': issue });
  const args = ['--issue', '../issue.md', ...flags, '../a.patch'];
  return { repo, args, candidate: (repo.json('review', args) as Ranking).candidates[0]! };
}

const pad = (test: string) =>
  `export function pad(text, width) {\n  if (${test}) {\n    width = 8;\n  }\n  if (text === 'never' + Date.now()) {\n    return '${test}';\n  }\n  return text.padEnd(width);\n}\n`;
const PAD = { 'pad.mjs': pad('width === undefined'), 'README.md': '```js\npad("a", 3);\n```\n' };

test('a refactoring that behaves otherwise gets a warning with its input, and trips the gate', () => {
  const probe = ['--probe', '--probe-time', '5'];
  const { candidate, repo, args } = reviewed(PAD, { 'pad.mjs': pad('!width') }, 'Refactor: shorten pad.', ...probe);
  expect(candidate.findings).toContainEqual(
    expect.objectContaining({
      ...{ rule: 'changed-behaviour', severity: 'warning', file: 'pad.mjs', line: 2 },
      message: expect.stringMatching(/pad\(.*\)` gave .*, and now gives/),
    }),
  );
  expect(candidate.findings).toContainEqual(expect.objectContaining({ rule: 'not-executed', line: 6 }));
  expect(repo.run(['review', '--fail-on', 'warning', ...args.slice(0, 2), '../a.patch']).status).toBe(1);
});

test('a difference that the issue asks for is information', () => {
  const issue = 'A width of 0 should mean the default.\n\n```js\npad("a", 0);\n```\n';
  const { findings } = reviewed(PAD, { 'pad.mjs': pad('!width') }, issue, '--probe', '--probe-time', '3').candidate;
  const severities = findings.flatMap(({ rule, severity }) => (rule === 'changed-behaviour' ? severity : []));
  expect([...new Set(severities)]).toEqual(['info']);
});

const find = (body: string) => `export function find(id: number) {\n  return ${body};\n}\n`;
const TYPED = {
  'tsconfig.json': '{ "compilerOptions": { "strict": true } }',
  'src/find.ts': find('{ id }'),
  'src/use.ts': "import { find } from './find';\nconst old: string = 1;\nexport const id = find(1).id;\n",
};
const MAYBE = { 'src/find.ts': find('[{ id }].at(id)') };

test('a type error in an untouched file is a finding, which the editor gets with its second ranking', async () => {
  const { candidate, repo } = reviewed(TYPED, MAYBE, 'Look it up.');
  const finding = {
    rule: 'type-error',
    severity: 'warning',
    file: 'src/find.ts',
    related: [{ file: 'src/use.ts', line: 3 }],
  };
  expect(candidate.findings).toMatchObject([finding]);

  const jury = Jury.open(repo.root, { device: 'cpu' });
  await jury.editCase({ add: [{ id: 'a', location: repo.path('../a.patch') }] });
  const ranked = async (request = {}) => {
    await jury.rankCase(request);
    const { awaitsTypes, candidates } = (await jury.viewCase()).ranking!;
    return [awaitsTypes, candidates[0]!.findings];
  };
  expect(await ranked()).toEqual([true, []]);
  expect(await ranked({ types: true })).toMatchObject([undefined, [finding]]);
  expect(await ranked()).toMatchObject([undefined, [finding]]);
  await jury.close();
});

test('what was not examined has no score, and nor has a patch that does not parse', () => {
  const { quality } = reviewed({ 'a.kt': 'val a = 1\n' }, { 'a.kt': 'val a = 2\n' }, '').candidate;
  expect(Object.keys(quality!.scores)).not.toContain('side-effects');
  const broken = reviewed({ 'a.py': 'A = 1\n' }, { 'a.py': 'A = 1\nreturn A\n' }, '').candidate;
  expect([broken.status, broken.quality]).toEqual(['breaks-syntax', undefined]);
});

test('a debug print never helps, and an annotation costs nothing', () => {
  const outer = scratch();
  const total = (...lines: string[]) => ({
    'cart.py': ['def total(a, b):', ...lines, ''].join('\n    ').trimEnd() + '\n',
  });
  const repo = outer.folder('repo').init(total('return a - b'));
  const fixes = {
    clean: total('due = a - b', 'return max(0, due)'),
    noisy: total('due = a - b', 'print("DEBUG", a, b)', 'return max(0, due)'),
    typed: total('due: int = a - b', 'return max(0, due)'),
    other: total('if b > a:', '    return 0', 'return a - b'),
  };
  for (const [name, files] of Object.entries(fixes)) outer.write({ [`patches/${name}.patch`]: repo.diff(files) });
  const { candidates } = repo.json('rank', ['../patches']) as Ranking;
  const [clean, noisy, typed] = ['clean', 'noisy', 'typed'].map((name) =>
    candidates.find(({ id }) => id.includes(name))!,
  );
  expect(noisy!.rank).toBeGreaterThan(clean!.rank);
  expect(typed!.probability).toBe(clean!.probability);
});

test("SARIF stays within GitHub's 20 runs, and loses no finding", () => {
  const outer = scratch();
  const repo = outer.folder('repo').init({ 'a.py': 'def run():\n    return 0\n' });
  for (let count = 1; count <= 22; count++)
    outer.write({
      [`patches/${count}.patch`]: repo.diff({ 'a.py': `def run():\n    breakpoint()\n    return ${count}\n` }),
    });
  const { runs } = JSON.parse(repo.run(['rank', '--format', 'sarif', '../patches']).stdout);
  expect([runs.length, runs.flatMap(({ results }) => results).length]).toEqual([20, 22]);
});
