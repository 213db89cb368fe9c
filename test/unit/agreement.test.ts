import { expect, test } from 'vitest';
import { clusterApproaches, placesOf } from '../../core/agreement/approaches';
import { sameEdit, similarity } from '../../core/agreement/similarity';
import { roleOf } from '../../core/patch/file-roles';
import { readPatch } from '../../core/patch/read';
import { editFactsOf } from '../../core/evidence/verifier/edit-facts';
import { CANDIDATE_FEATURES, featuresOf, PAIR_FEATURES } from '../../core/evidence/verifier/features';
import { issueTermsOf } from '../../core/evidence/verifier/issue-terms';
import { tinyPatch } from '../support/fixtures';

const factsOf = (patch: string, issue = '') => editFactsOf(readPatch(patch), issueTermsOf(issue));
const printOf = (patch: string) => factsOf(patch).fingerprint;
const hunkIn = (path: string, anchor: string, body: string) => `--- a/${path}\n+++ b/${path}\n@@ ${anchor}\n${body}\n`;
const newFile = (path: string) => `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+print(1)\n`;

test('comments, spacing, quotes, tests, docs and scratch files do not set two edits apart', () => {
  const plain = tinyPatch('return scale(width*height, "m")');
  const dressed =
    tinyPatch("return scale(width * height, 'm')  # multiply") +
    ['tests/test_a.py', 'NOTES.md', 'check.py'].map(newFile).join('');
  expect(sameEdit(printOf(plain), printOf(dressed))).toBe(true);
  expect(sameEdit(printOf(plain), printOf(tinyPatch('return scale(width/height, "m")')))).toBe(false);
});

test('the name of a new local does not change the shape of an edit', () => {
  const [first, second] = ['size', 'result'].map((name) =>
    printOf(tinyPatch(`${name} = width * height; return ${name}`)),
  );
  expect(similarity(first, second, 'shape')).toBe(1);
  expect(similarity(first, second, 'names')).toBe(0);
});

test('like edits form one approach, and the same edit in another file does not join it', () => {
  const patches = [
    tinyPatch('return abs(width * height)'),
    tinyPatch('raise NotImplementedError()'),
    tinyPatch('return abs(width * height) or 0'),
    tinyPatch('return abs(width * height)', 'pkg/other.py'),
  ];
  expect(clusterApproaches(patches.map(printOf))).toEqual([[0, 2], [1], [3]]);
});

test.each([
  ['a/cart.py', 'class Cart:', '     def total(self):', 'Cart.total'],
  ['a/cart.ts', 'export class Cart {', '   async total(rate: number): Promise<number> {', 'Cart.total'],
  ['a/cart.js', '', ' export const total = (cart) => {', 'total'],
  ['a/cart.go', 'func (c *Cart) Total() int {', '     sum := 0', 'Total'],
  ['a/cart.rs', 'impl Priced for Cart {', '     pub fn total(&self) -> u32 {', 'Cart.total'],
  ['a/Cart.java', 'public class Cart {', '     public int total() {', 'Cart.total'],
  ['a/cart.toml', '', ' [cart]', 'a/cart.toml'],
])('an edit in %s is placed', (path, anchor, context, place) => {
  expect(placesOf(factsOf(hunkIn(path, anchor, `${context}\n-        x = 1\n+        x = 2`)).edit)).toEqual([place]);
});

test.each([
  ['src/a.py', 'modify', 'source'],
  ['django/test/client.py', 'modify', 'source'],
  ['cart.py', 'modify', 'source'],
  ['cart.py', 'add', 'scratch'],
  ['src/a.spec.ts', 'add', 'test'],
  ['pkg/a_test.go', 'modify', 'test'],
  ['core/src/test/java/A.java', 'modify', 'test'],
  ['CHANGELOG.md', 'modify', 'docs'],
  ['Cargo.lock', 'modify', 'generated'],
  ['Cargo.toml', 'modify', 'config'],
] as const)('%s (%s) is %s', (path, kind, role) => expect(roleOf({ path, kind })).toBe(role));

test.each([
  ['unbalancedBrackets', '-    f(a)\n+    f(a, g(b)', '-    f(a)\n+    f(a, g(b))'],
  ['badIndentation', '+    if a:\n     return b', '+    if a:\n+        return c\n     return b'],
  ['unreachableLines', '+    return a\n     b = 1', '+    a = 1\n     b = 1'],
  ['repeatedNeighbours', '     log(a, b)\n+    log(a, b)', '     log(a, b)\n+    log(b, a)'],
] as const)('%s is told from a near miss', (flaw, hit, miss) => {
  const count = (body: string) => factsOf(hunkIn('a/b.py', 'def f():', body)).flaws[flaw];
  expect([count(hit), count(miss)]).toEqual([1, 0]);
});

test('without an issue, exactly the issue features are zero, as training assumes', () => {
  const issue = 'area in calc.py is wrong\nThe fix is: return scale_by(width * height)';
  const patch = tinyPatch('return scale_by(width * height)');
  const [withIssue, without] = [issue, ''].map(
    (text) => featuresOf([factsOf(patch, text)], issueTermsOf(text)).candidates,
  );
  expect([...without]).toEqual(
    CANDIDATE_FEATURES.map(({ family }, index) => (family === 'issue' ? 0 : withIssue[index])),
  );
  expect(withIssue).not.toEqual(without);
});

test("a subset of a group's features is the features of that subset, as training assumes", () => {
  const group = ['return width * height', 'return 0', 'return abs(width * height)'].map((line) =>
    factsOf(tinyPatch(line)),
  );
  const [whole, part] = [group, [group[0], group[2]]].map((members) => featuresOf(members, issueTermsOf('')));
  const pair = ({ pairs }: typeof whole, index: number) =>
    pairs.slice(index * PAIR_FEATURES.length, (index + 1) * PAIR_FEATURES.length);
  expect([pair(part, 1), pair(part, 2)]).toEqual([pair(whole, 2), pair(whole, 6)]);
});
