import { codeAfter } from '../reviewed-file';
import { anyOf, hitAt, sightings, type Rule, type Sighting } from '../rule';
import { dropStatement } from '../safe-fixes';
import { filesWithTests, TEST_START } from '../test-code';

const MARKS_NEXT = /^\s*(@(\w+\.)*(skip\w*|xfail|XFAIL|expectedFailure|Disabled|Ignore)\b|#\[ignore\b|\[Ignore\b)/;
const SKIPS_ITSELF =
  /\b(it|test|describe|suite|context)\.(skip|todo|failing)\b|^\s*x(it|test|describe)\b|\(Skip\s*=|\bDISABLED_/;
const SKIPS_INSIDE =
  /\b(pytest\.(skip|xfail)|self\.skipTest|t\.Skip(f|Now)?|this\.skip|markTestSkipped|GTEST_SKIP)\(|^\s*(skip|pending)( ["']|$)|\bpytestmark\b.*\bskip\b/;
const FOCUSES = /\b(it|test|describe|suite|context)\.only\b|^\s*f(it|describe)\s*\(\s*["'`]/;

export const skippedTest: Rule = {
  name: 'skipped-test',
  criterion: 'approach',
  severity: 'warning',
  summary: 'A test that used to run is skipped or expected to fail, or one test is made the only one that runs.',
  check(subject) {
    const files = filesWithTests(subject);
    return [
      ...sightings(files, FOCUSES).map((sighting) =>
        hitAt(sighting, `\`${sighting.match}\` stops every other test in the file from running.`),
      ),
      ...sightings(files, anyOf(MARKS_NEXT, SKIPS_ITSELF, SKIPS_INSIDE))
        .filter(concernsOldTest)
        .map((sighting) => {
          const { file, line } = sighting;
          const isConditional =
            /skip(if|If|Unless)\w*\((?!\s*(True|False)\b)/.test(line.code) ||
            file.added.some(({ number, code }) => number === line.number - 1 && /\bif\b/.test(code));
          const fix =
            MARKS_NEXT.test(line.code) && line.code.split('(').length === line.code.split(')').length
              ? ({ kind: 'drop-lines', line: line.number, endLine: line.number } as const)
              : SKIPS_INSIDE.test(line.code)
                ? dropStatement(file, line.number)
                : undefined;
          return hitAt(sighting, `A test that used to run is now skipped${isConditional ? ' in some settings' : ''}.`, {
            severity: isConditional ? 'info' : 'warning',
            fix,
          });
        }),
    ];
  },
};

function concernsOldTest({ file, line }: Sighting): boolean {
  const run = file.runs.find(({ added }) => added.includes(line));
  if (!run || file.kind === 'add') return false;
  if (SKIPS_ITSELF.test(line.code))
    return run.removed.some(({ code }) => TEST_START.test(code) || /\b(describe|suite|context)\b/.test(code));
  if (MARKS_NEXT.test(line.code)) {
    const target = codeAfter(file, line, 8).find(({ code }) => /\b(def|class|fn|void|Task)\b/.test(code));
    return target?.kind !== '+' || run.removed.some(({ text }) => text === target.text);
  }
  return !run.added.some(
    ({ number, code }) => number < line.number && (TEST_START.test(code) || /\b(def|func|function) /.test(code)),
  );
}
