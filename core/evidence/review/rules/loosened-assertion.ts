import { tokenize, isName } from '../../../agreement/code-lines';
import { uncommented, type Line, type Run } from '../lines';
import { anyOf, countAdded, hitAt, sightings, type Hit, type Rule } from '../rule';
import type { ReviewedFile } from '../reviewed-file';
import { ASSERTION, TEST_START } from '../test-code';

const EXACT =
  /[aA]ssert(Equals?|Same|_eq!|_equal|\.(Equal|AreEqual|(strict|deep|deepStrict)?[eE]qual))\b|\.to(Be|Equal|StrictEqual)\(|\bassert .*==|(EXPECT|ASSERT)_EQ|require\.Equal\(|\.to eq\b/;
const VAGUE = anyOf(
  /[aA]ssert(IsNotNone|NotNull|IsInstance|\.(ok|NotNil|NotNull|IsNotNull)|_not_nil)\b|require\.NotNil/,
  /\.to(BeDefined|BeTruthy|BeInstanceOf)\(|\.not\.toBe(Null|Undefined)\(|expect\.any(thing)?\(/,
  /\bassert (.* is not None|[\w.]+(\(.*\))?|isinstance\(.*)\s*$|assertTrue\([^=<>]*\)\s*;?$|assert!\(.*\.is_(ok|some)\(\)\)/,
);
const ALWAYS_TRUE =
  /\bassert\w*!?[ (](True|true|1)\)?;?\s*$|expect\(true\)\.toBe(Truthy\(|\(true)|\bassert.*( or True|\|\| true)\b/;
const TOLERANCE = /\b(?:rel|abs|[ar]tol|delta|epsilon|tolerance)\s*[=:]\s*([\d.e-]+)/;

export const loosenedAssertion: Rule = {
  name: 'loosened-assertion',
  criterion: 'approach',
  severity: 'warning',
  summary: 'An assertion is made weaker, always true, or taken out of a test that stays.',
  check({ tests }) {
    const losesAssertions = countAdded(tests, ASSERTION) < 0;
    return [
      ...sightings(tests, ALWAYS_TRUE).map((sighting) => hitAt(sighting, 'This assertion cannot fail.')),
      ...tests.flatMap((file) =>
        file.runs.flatMap((run) => weakened(file, run) ?? (losesAssertions ? (dropped(file, run) ?? []) : [])),
      ),
    ];
  },
};

function weakened(file: ReviewedFile, { added, removed }: Run): Hit | undefined {
  if (removed.length === 0 || added.length > removed.length + 2) return undefined;
  const namesIn = ({ code }: Line): string[] =>
    tokenize(code).filter((token) => isName(token) && !/^([aA]ssert|expect|to[A-Z]|t$)/.test(token));
  const toleranceOf = ({ code }: Line): number => Number(TOLERANCE.exec(code)?.[1]);
  for (const line of added.filter(({ code }) => ASSERTION.test(code))) {
    const isVague =
      VAGUE.test(line.code.trimEnd()) && !EXACT.test(line.code) && !added.some(({ code }) => EXACT.test(code));
    const old = removed.find(
      (other) =>
        (isVague &&
          EXACT.test(other.code) &&
          !/\b([Tt]rue)\b/.test(other.code) &&
          namesIn(line).every((name) => namesIn(other).includes(name))) ||
        toleranceOf(line) > toleranceOf(other),
    );
    if (old)
      return hitAt({ file, line }, `This accepts more than the assertion that it replaces, \`${uncommented(old)}\`.`, {
        fix: { kind: 'drop-hunk' },
      });
  }
  return undefined;
}

function dropped(file: ReviewedFile, { added, removed }: Run): Hit | undefined {
  const line = removed.find(({ code }) => ASSERTION.test(code) && !/^\s*(import|from|use) /.test(code));
  const isAlone =
    !added.some(({ code }) => /\w/.test(code.replace(/\bpass\b/, ''))) &&
    !removed.some(({ code }) => TEST_START.test(code) || /\b(def|func|function|fn) /.test(code));
  return line && isAlone && file.kind !== 'delete'
    ? hitAt({ file, line }, 'This assertion is taken out, and the test no longer checks it.', {
        fix: { kind: 'drop-hunk' },
      })
    : undefined;
}
