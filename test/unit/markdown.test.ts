import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import type { Ranking } from '../../core';
import { markdownOf } from '../../server/cli/render/markdown';

const renderer = new MarkdownIt({ html: true, linkify: true });
// GitHub does not link a bare domain.
renderer.linkify.set({ fuzzyLink: false });

/** A ranking with `text` wherever a patch, a test or a model can put its own. */
function rankingWith(text: string, candidates = 2, findings = 1) {
  const place = { file: text, line: 1, message: text };
  const finding = { ...place, severity: 'error', rule: 'model', evidence: text, model: text, related: [place] };
  const cell = { text, tone: 'bad', aside: text };
  const across = <T>(value: T) => Array<T>(candidates).fill(value);
  const section = (outcome: object) => ({
    title: `Toy ${text}`,
    summary: text,
    facts: [{ label: text, cells: [{ ...cell, quote: text }] }],
    rows: ['glance', 'detail', undefined].map((level) => ({ label: text, level, cells: across([cell]) })),
    table: {
      caption: text,
      rows: [{ subject: { text, isCode: true }, base: outcome, cells: across(outcome), note: text }],
    },
    notes: [text],
  });
  return {
    summary: text,
    notes: [text],
    candidates: Array.from({ length: candidates }, (_, index) => ({
      id: `${text}${index}`,
      rank: index + 1,
      chance: '50%',
      does: text,
      status: 'ranked',
      error: text,
      identicalTo: [],
      notes: [text],
      findings: Array(findings).fill(finding),
      impact: [{ symbol: text, change: 'added', callers: [place], tests: [], testCount: 0 }],
    })),
    // Short outcomes make a table, and long ones a list.
    evidence: [section({ text: text.slice(-20), isCode: true }), section({ text: text.padEnd(40, 'x'), isCode: true })],
  } as unknown as Ranking;
}

const render = (ranking: Ranking) => renderer.render(markdownOf(ranking).join('\n'));
const withoutCode = (html: string) => html.replace(/<code>.*?<\/code>/g, '·');
const tagsOf = (html: string) => withoutCode(html).match(/<[^>]*>/g);

test('no text of a patch or a model changes the markup, mentions anyone or refers to an issue', () => {
  const parts = fc.constantFrom(
    ...['@me', '#12', 'GH-12', 'o/r#1', '&#64;me', '<b>', '<!--', '[a](b)', '![a](b)', '[^1]', 'a@b.org', ':tada:'],
    ...['http://a.org', 'www.a.org', 'http:', '//a.org', '|', '`', '` `', '```', '~~~', '\\', '**', '_', '\n', '\r'],
    ...['\n\n    ', '# ', '- ', '+ ', '1. ', '2)', '---', '===', '> ', '/merge', '\u001b', ' ', 'x'],
  );
  const expected = tagsOf(render(rankingWith('x')));
  fc.assert(
    fc.property(fc.array(parts, { maxLength: 5 }), (chosen) => {
      const html = render(rankingWith(`${chosen.join('')} x`));
      expect(tagsOf(html)).toEqual(expected);
      expect(withoutCode(html)).not.toMatch(/@\w|#\d|GH-\d|www\.\w|:\/\/|:tada:|<p>\//);
    }),
    { numRuns: 200 },
  );
});

test.each([
  [1, 2000],
  [3, 500],
  [256, 3],
])('%i candidates with %i findings each fit in a comment, which says what is left out', (candidates, findings) => {
  const markdown = markdownOf(rankingWith('<é@'.repeat(20), candidates, findings)).join('\n');
  expect(Buffer.byteLength(markdown)).toBeGreaterThan(50_000);
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(60_000);
  expect(markdown).toContain('left out to fit a comment');
  expect(markdown.match(/^### &/gm)!.length).toBeGreaterThanOrEqual(Math.min(candidates, 3));
  expect(markdown).toContain('### Toy');
});
