import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clusterApproaches } from '../../core/agreement/approaches';
import { gistOf } from '../../core/agreement/gist';
import { sourceEditOf } from '../../core/agreement/source-edit';
import { editFactsOf } from '../../core/evidence/verifier/edit-facts';
import { FAMILIES } from '../../core/evidence/verifier/features';
import { issueTermsOf } from '../../core/evidence/verifier/issue-terms';
import { reasonsFor } from '../../core/evidence/verifier/reasons';
import type { Score } from '../../core/evidence/verifier/verifier';
import { patchFromChanges } from '../../core/patch/from-changes';
import type { Patch } from '../../core/patch/model';
import { readPatch } from '../../core/patch/read';
import { applyText } from '../support/apply-text';
import { CART, ISSUE } from '../support/cart';
import { claimsIn, type Texts } from '../support/claims';
import { PROJECT } from '../support/folder';

/** All that could be said of a group: each kind of evidence, for and against. */
function allClaims(issue: string, before: Texts, group: { patch: Patch; after: Texts }[]) {
  const facts = group.map(({ patch }) => editFactsOf(patch, issueTermsOf(issue)));
  const approaches = clusterApproaches(facts.map(({ fingerprint }) => fingerprint));
  const said = group.map(({ patch, after }, index) => {
    const [mine, rivals] = [facts[index], facts.toSpliced(index, 1)];
    const allies = approaches.find((members) => members.includes(index))!.map((at) => facts[at]);
    const reasons = FAMILIES.flatMap((family) =>
      [1, -1].flatMap((effect) => {
        const effects = Object.fromEntries(FAMILIES.map((one) => [one, one === family ? effect : 0]));
        return reasonsFor({ logit: 0, effects } as Score, { mine, rivals, allies });
      }),
    );
    return {
      after,
      reasons,
      does: gistOf(
        patch,
        mine.edit,
        rivals.map(({ edit }) => edit),
      ),
    };
  });
  return claimsIn(issue, before, said);
}

function fitted(before: Texts, after: Texts) {
  const state = (text: string) => ({ mode: '100644' as const, content: Buffer.from(text) });
  return patchFromChanges(
    Object.keys(after).map((path) => ({ path, before: state(before[path]), after: state(after[path]) })),
  );
}

/** As git writes it, with the last unindented line above each hunk, or as tools do that write none. */
function asText(before: Texts, after: Texts, context: number, hasAnchors: boolean) {
  const files = Object.keys(after).map((path) =>
    createTwoFilesPatch(`a/${path}`, `b/${path}`, before[path], after[path], undefined, undefined, { context }).replace(
      /^@@ -(\d+).*/gm,
      (header, start) => {
        const anchor = before[path]
          .split('\n')
          .slice(0, start - 1)
          .findLast((line) => /^\w/.test(line));
        return hasAnchors && anchor ? `${header} ${anchor}` : header;
      },
    ),
  );
  return readPatch(files.join(''));
}

test('every sentence is true of generated groups, however much of the files their patches show', () => {
  const body = (pad: string, name: string) =>
    [
      '"""',
      'Works out',
      'the amount.',
      '"""',
      `${name}_a = load(1)`,
      `${name}_b = load(2)`,
      `${name}_c = load(3)`,
      `return ${name}_a`,
    ]
      .map((line) => `${pad}${line}\n`)
      .join('');
  const classOf = (name: string) =>
    `class ${name}:\n${['total', 'add'].map((method) => `    def ${method}(self):\n${body('        ', name + method)}\n`).join('')}`;
  const module = (...names: string[]) =>
    `LIMIT = 1\n\n${names.map(classOf).join('')}def parse(row):\n${body('    ', names[0])}`;
  const before: Texts = { 'shop/base.py': module('Cart', 'Order'), 'shop/database.py': module('Table') };
  const issue = '`Cart.total` and parse(row) in database.py should add round_up(x).';
  const rewrites = [
    (line: string) => line.replace('load', 'round_up'),
    (line: string) => line.replace('load', 'fetch'),
    (line: string) => `${line} + 1`,
    (line: string) => `${line}  # checked`,
    (line: string) => `${line}\n${/^ */.exec(line)![0]}if not round_up(0): return None`,
  ];
  const edit = fc.tuple(fc.constantFrom(...Object.keys(before)), fc.nat(15), fc.constantFrom(...rewrites));
  const candidate = fc.record({
    picks: fc.array(fc.nat(3), { minLength: 1, maxLength: 3 }),
    context: fc.constantFrom(0, 1, 3, 10),
    hasAnchors: fc.boolean(),
  });
  const kinds = new Set<string>();

  fc.assert(
    fc.property(
      fc.array(edit, { minLength: 4, maxLength: 4 }),
      fc.array(candidate, { minLength: 2, maxLength: 5 }),
      (edits, candidates) => {
        const group = candidates.map(({ picks, context, hasAnchors }) => {
          const after: Texts = {};
          for (const [path, at, rewrite] of [...new Set(picks)].map((pick) => edits[pick])) {
            const lines = before[path].split('\n').filter((line) => line.includes(' = '));
            const line = lines[at % lines.length];
            after[path] = (after[path] ?? before[path]).replace(
              `${line}\n`,
              `${line.includes('load') ? rewrite(line) : `${line}0`}\n`,
            );
          }
          return { after, patch: context === 0 ? fitted(before, after) : asText(before, after, context, hasAnchors) };
        });
        const claims = allClaims(issue, before, group);
        for (const { kind } of claims) kinds.add(kind);
        expect(claims.filter(({ isTrue }) => !isTrue)).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 100 },
  );
  expect([...kinds].sort().join(', ')).toBe(
    'alone, does, edits, issue name, issue place, leaves out, like no rival, no source, same way, shared place, size',
  );
});

test('every sentence is true of the example', async () => {
  const [folder, before] = [join(PROJECT, 'examples/cart/patches'), { 'examples/cart/cart.py': CART }];
  const group = [];
  for (const name of readdirSync(folder)) {
    const text = readFileSync(join(folder, name), 'utf8');
    const after = await applyText(text, before);
    group.push({ after, patch: readPatch(text) });
  }
  const claims = allClaims(ISSUE, before, group);
  expect(claims.length).toBeGreaterThan(group.length);
  expect(claims.filter(({ isTrue }) => !isTrue)).toEqual([]);
});

const inFunction = (body: string, path = 'src/url.ts') =>
  readPatch(
    `--- a/${path}\n+++ b/${path}\n@@ export function withBase(input, base) {\n${body}\n   return join(base, input);\n`,
  );

test.each([
  ['+  if (input === base) {\n+    return input;\n+  }', 'returns `input` if `input === base`'],
  ['+  if (!base) throw new Error("no base");', 'throws an error if `!base`'],
  ['-  if (size < most) {\n+  if (size <= most) {', 'replaces `size < most` with `size <= most`'],
  ['-  if (isEmpty) {\n+  if (isEmpty || !base) {', 'adds `|| !base` to the check `isEmpty`'],
  ['-  trim(input);\n+  trim(\n+    input,\n+    true,\n+  );', 'adds `true` to `trim(…)`'],
  ['-  base = base.trim();\n+  base = base.trimEnd();', 'replaces `base.trim()` with `base.trimEnd()`'],
  ['-  check(base);', 'removes `check(base)`'],
])('%s is told in a line', (body, words) => {
  const patch = inFunction(body);
  expect(gistOf(patch, sourceEditOf(patch), [])).toBe(`in \`withBase\`, ${words}`);
});

test('a candidate that does more than a rival is told apart, and a secret is never quoted', () => {
  const guard = '+  if (!base) return;';
  const [plain, more] = [guard, `${guard}\n+  base = base.trim();`].map((body) => inFunction(body));
  expect(gistOf(more, sourceEditOf(more), [sourceEditOf(plain)])).toBe(
    'in `withBase`, returns early if `!base`; adds `base = base.trim()`',
  );
  const secret = inFunction(`+  login("ghp_${'a1B2'.repeat(9)}");`);
  expect(gistOf(secret, sourceEditOf(secret), [])).toBe('changes `url.ts`');
});

test.each([
  ['     """\n \n     def total(self):'],
  ["             is not known.'''))"],
  ['     def total(self):\n-        raise Missing()\n+        """\n+        The total.\n+        """'],
])('code after the end of a docstring is code: %s', (above) => {
  const { addedTokens } = sourceEditOf(readPatch(`--- a/a/b.py\n+++ b/a/b.py\n@@\n${above}\n+        return amount\n`));
  expect(addedTokens).toEqual(['return', 'amount']);
});
