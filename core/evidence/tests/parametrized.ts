import type { Row } from './cross-examine';
import type { CrossResult } from './report';
import type { Defendant } from './runs';

/** A row as it is shown, which may stand for several cases of one test. */
export type FoldedRow = Row & { cases?: string[] };

// The first that any case has is the row's.
const VERDICTS: Row['verdict'][] = [
  'splits',
  'regression',
  'author-only',
  'none-pass',
  'private',
  'inconclusive',
  'all-pass',
  'passes-on-base',
];
const RESULTS: CrossResult[] = ['failed', 'flaky', 'unfit', 'not-run', 'passed'];

/** How runners mark a case in its name. The first group is the test. */
const MARKED_CASES = [
  /^([^[]*::\w+)\[.*\]$/s, // pytest
  /^(\S+ > (?:Test|Fuzz|Example)\w*)\/\S+$/, // Go
  /^(\S+ > \w+)(?:[({][^(){}]*[)}])?\[.*\]/s, // JUnit XML, of pytest too
  /^(\S+) > \[\d+\] /, // Gradle, which leaves out the method
  /^(.*::\w+)::case_\d+\w*$/, // rstest
  /^(.*) \(\d+\)$/s, // One title, used again
];
const TITLE = /(?:\b(?:it|test|describe|suite)(?:\.\w+)*|[)`])\(\s*(['"`])((?:(?!\1).){1,300})\1\s*,/g;
const FILE = /\.[cm]?[jt]sx?$/;
const PLACEHOLDER = /%[sdifjoOp#$]|\$\{[^{}]*\}|\$[\w#][\w.]*/;

/** One row for all cases of a parametrized test. Its cells are those of the cases that decide its verdict. */
export function foldCases(rows: readonly Row[]): FoldedRow[] {
  return [...new Set(rows.map(({ author }) => author))].flatMap((author) => {
    const titles = titlesWithPlaceholders(author);
    const families = new Map<string, [Row, ...Row[]]>();
    for (const row of rows.filter((one) => one.author === author)) {
      const test = testOfCase(row.test, titles);
      const family = families.get(test);
      if (family) family.push(row);
      else families.set(test, [row]);
    }
    return [...families].map(([test, cases]) => (cases.length === 1 ? cases[0] : fold(test, cases)));
  });
}

export function counts({ verdict }: Pick<Row, 'verdict'>): boolean {
  return verdict === 'splits' || verdict === 'regression';
}

function fold(test: string, cases: [Row, ...Row[]]): FoldedRow {
  const lead = cases.reduce((best, one) =>
    VERDICTS.indexOf(one.verdict) < VERDICTS.indexOf(best.verdict) ? one : best,
  );
  const deciding = cases.filter((one) => one.verdict === lead.verdict || counts(one));
  const worst = (defendant: Defendant): CrossResult =>
    RESULTS.find((result) => deciding.some(({ results }) => results.get(defendant) === result)) ?? 'not-run';
  return {
    ...lead,
    test,
    results: new Map([...lead.results.keys()].map((defendant) => [defendant, worst(defendant)])),
    privateNames: [...new Set(deciding.flatMap(({ privateNames }) => privateNames))],
    cases: cases.map((one) => one.test),
  };
}

/** The name that all cases of a test share. `titles` are those that a runner fills in, such as "adds %i and %i". */
export function testOfCase(name: string, titles: readonly string[] = []): string {
  const steps = name.split(' > ');
  const general = steps
    .map((step) => (!FILE.test(step) && titles.find((title) => fillsIn(step, title))) || step)
    .join(' > ');
  if (general !== name) return general;
  return MARKED_CASES.map((pattern) => pattern.exec(name)?.[1]).find((test) => test !== undefined) ?? name;
}

function fillsIn(name: string, title: string): boolean {
  const [first = '', ...others] = title.split(PLACEHOLDER);
  if (others.length === 0) return name === title;
  const last = others.pop() ?? '';
  let at = name.startsWith(first) ? first.length : -1;
  for (const part of others) if (at !== -1) at = name.includes(part, at) ? name.indexOf(part, at) + part.length : -1;
  return at !== -1 && name.slice(at).endsWith(last);
}

/** JavaScript's runners print a case under its filled-in title, so only the source tells which belong together. */
function titlesWithPlaceholders({ testChanges }: Defendant): string[] {
  const scripts = testChanges.filter(({ path }) => FILE.test(path));
  return titlesIn(scripts.map(({ after }) => after?.content.toString() ?? '').join('\n'));
}

/** Plain titles come first, so that a title such as "%s" does not take in the tests beside it. */
export function titlesIn(source: string): string[] {
  const titles = [...new Set([...source.matchAll(TITLE)].map((match) => match[2] ?? ''))];
  const fixedLength = (title: string): number => title.split(PLACEHOLDER).join('').length;
  return titles.sort((a, b) => fixedLength(b) - fixedLength(a));
}
