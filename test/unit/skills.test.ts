import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { skillsFor } from '../../core/authors/skills/fit';
import { isSameSkill, mergeSkills } from '../../core/authors/skills/merge';
import { recurringSkills } from '../../core/authors/skills/recurring';
import { SkillRegistry } from '../../core/authors/skills/registry';
import { oneLine, parseSkill, skillMarkdown, type Skill } from '../../core/authors/skills/skill';
import { RULES } from '../../core/evidence/review/rules';
import { LESSONS } from '../../core/authors/skills/lessons';
import type { Experience, FailureKind } from '../../core/authors/skills/experience';
import { scratch, tinyPatch } from '../support/fixtures';

const skill = (fields: Partial<Skill> = {}): Skill => ({
  name: 'Round money once',
  description: 'Rounding each line loses cents.',
  conditions: ['Always'],
  operations: ['Sum the lines exactly.', 'Round the `total` at the end.'],
  support: ['t1', 't2'],
  ...fields,
});

test('any words survive the file, and none becomes a link, an image or HTML', () => {
  const pieces = [
    'a',
    ' ',
    '`',
    '\\',
    '<b>',
    '[x](y)',
    '![x](y)',
    '# ',
    '## Support',
    '\n',
    'http://x.y',
    '<!--',
    '- ',
  ];
  const words = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((some) => oneLine(`${some.join('')}z`));
  fc.assert(
    fc.property(words, words, words, (name, description, item) => {
      const given = skill({ name, description, conditions: [item], operations: [item, name] });
      expect(parseSkill(skillMarkdown(given))).toEqual(given);
      const page = new MarkdownIt({ html: true, linkify: true }).render(skillMarkdown(given));
      expect(page).not.toMatch(/<(a|img|b)[ >]/);
    }),
    { numRuns: 500 },
  );
});

test("a person's file reads alike in any encoding, with wrapped lines and notes of their own", async () => {
  const text =
    '# Round\n\nTwo\nlines.\n\n### conditions:\n* Always\n\n## Notes\n- x\n\n## Operations\n1) Sum\n   exactly.\n';
  const folder = scratch().write({
    'skills/plain.md': text,
    'skills/windows.md': `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    'skills/wide.md': Buffer.from(`\uFEFF${text}`, 'utf16le'),
    'skills/README.md': 'About these.',
  });
  const { skills, problems } = await new SkillRegistry(folder.path('skills')).list();
  const expected = { name: 'Round', description: 'Two lines.', conditions: ['Always'], operations: ['Sum exactly.'] };
  expect([skills, problems]).toMatchObject([[expected, expected, expected], []]);
});

test('a malformed file is named and passed over, and never written over', async () => {
  const bad = {
    'round-money-once.md': ['Just words.', 'no title'],
    'empty.md': ['# Empty\n## Conditions\n- Always\n', 'nothing under "## Operations"'],
    'newer.md': [skillMarkdown(skill()).replace('format 1', 'format 2'), 'newer Patchjury'],
    'merge.md': [`${skillMarkdown(skill())}<<<<<<< HEAD\n`, 'merge conflict'],
    'huge.md': ['x'.repeat(70_000), 'limit of 64 KB'],
  };
  const folder = scratch().folder('skills');
  folder.write({
    ...Object.fromEntries(Object.entries(bad).map(([name, [text]]) => [name, text!])),
    'link.md': { link: 'empty.md' },
  });
  const registry = new SkillRegistry(folder.root);
  const { added } = await registry.add([skill()]);
  const { skills, problems } = await registry.list();
  expect([added[0]?.file, skills.length]).toEqual([folder.path('round-money-once-2.md'), 1]);
  for (const [name, [, why]] of Object.entries({ ...bad, 'link.md': ['', 'a link'] }))
    expect(problems).toContainEqual({ file: folder.path(name), problem: expect.stringContaining(why!) });
});

test("new support goes into a person's edited file, and changes nothing else", async () => {
  const edited = `${skillMarkdown(skill({ operations: ['My own way.'] }))}\n## Why\n\nAsk me.\n`.replaceAll(
    '\n',
    '\r\n',
  );
  const folder = scratch().folder('skills').write({ 'mine.md': edited });
  const changes = await new SkillRegistry(folder.root).add([skill({ support: ['t2', 't3'] })]);
  expect(changes).toMatchObject({ added: [], strengthened: [{ support: ['t1', 't2', 't3'] }] });
  expect(folder.read('mine.md')).toBe(edited.replace('- t2\r\n', '- t2\r\n- t3\r\n'));
});

test('near-duplicates pool their support, and what still has too little is dropped', () => {
  const twin = { name: 'Round the money only once', operations: ['Sum lines exactly', 'Round the total at the end'] };
  const other = skill({
    name: 'Close files',
    description: 'Handles leak.',
    operations: ['Use with.'],
    support: ['t9'],
  });
  const { kept, dropped } = mergeSkills([skill({ support: ['t1'] }), skill({ ...twin, support: ['t3'] }), other], 2);
  expect([kept, dropped]).toEqual([[skill({ support: ['t1', 't3'] })], [other]]);
});

test.each([
  ['Always', true],
  ['Never', false],
  ['The issue concerns rounded totals', true],
  ['Dates or daylight saving', false],
  ['It names `Cart.total` or `tax_rate`', true],
  ['It names `tax_rate`', false],
  ['The fix is likely in `shop/`', true],
  ['The fix is likely in `cart.py`', true],
  ['The fix is likely in `art.py` or `sho/` or `*.js`', false],
])('the condition "%s" fits: %s', (condition, fits) => {
  const files = [{ file: 'shop/cart.py' }] as never;
  const given = skillsFor([skill({ conditions: [condition] })], 'Cart.total is off by a cent after rounding', {
    files,
  });
  expect(given).toHaveLength(Number(fits));
});

const attempt = (id: string, fields: Partial<Experience>): Experience => ({
  ...{ id, issue: id, outcome: 'failed', findings: [], failures: [], steps: [] },
  ...fields,
});

test('a mistake that recurs in one folder is tied to it, and one that the user accepted is none', () => {
  const noisy = { findings: [{ rule: 'debug-output' }], patch: tinyPatch('print(1)', 'pkg/deep/calc.py') };
  const accepted = attempt('d', { ...noisy, outcome: 'passed' });
  expect(recurringSkills([...['a', 'b', 'c'].map((id) => attempt(id, noisy)), accepted])).toMatchObject([
    { name: 'Avoid debug-output', conditions: ['The fix is likely in `pkg/deep/`'], support: ['a', 'b', 'c'] },
  ]);
});

test('no two built-in skills are taken for one', () => {
  const failures = Object.keys(LESSONS) as FailureKind[];
  const all = recurringSkills([attempt('a', { failures, findings: RULES.map(({ name }) => ({ rule: name })) })]);
  expect(all.map((one) => all.filter((other) => isSameSkill(one, other)).length)).toEqual(
    [...failures, ...RULES].map(() => 1),
  );
});
