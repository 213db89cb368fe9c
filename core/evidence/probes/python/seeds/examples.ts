import type { CodeFile } from '../../../../repo/code-file';
import { resultInComment, type Snippet } from '../../issue-code';
import { isProse } from '../../issue-parts';
import type { Seed } from '../../language';
import type { Step } from './assertions';
import { djangoSetupFor } from './django';
import { STANDARD, type Importer } from './imports';
import { boundBy, isExpression, isImport, readBy, withValue } from './names';
import { observationsOf, withAssignmentsShown } from './observations';
import type { Project } from './project';
import { seedOf } from './scripts';
import { statementsIn } from './statements';

export interface Example extends Step {
  snippet: Snippet;
}

const MOST_EXAMPLES = 240;
const TRACEBACK = /^(Traceback \(most|\s*File ".*", line \d|-{20,}$|diff --git|@@ )/m;
const NOT_CODE = /^([\w.]+(Error|Exception|Warning)\b(?!\()|[%!$<]|(pip|python3?|git|cd) )/;

/** The statements of snippets, each with the result that is given for it. */
export function examplesIn(snippets: readonly Snippet[]): Example[] {
  const examples: Example[] = [];
  for (const snippet of snippets) {
    if (snippet.language === 'shell' || examples.length >= MOST_EXAMPLES) continue;
    const statements = statementsIn(snippet.code.slice(0, TRACEBACK.exec(snippet.code)?.index));
    const tables = new Map<string, string>();
    const own = statements.slice(0, MOST_EXAMPLES).flatMap((statement) => {
      if (
        NOT_CODE.test(statement.text) ||
        (isProse(statement.text.split('\n')[0] ?? '') && !statement.text.includes('\n'))
      )
        return [];
      // What is written to a file would otherwise not be seen.
      const written = /^[\w.]+\.write\((.*\(.*)\)$/.exec(statement.text)?.[1];
      const steps = written ? [{ code: written }] : observationsOf([statement], tables);
      const { wanted, shown } = resultInComment(statement.comment ?? '');
      const last = steps.at(-1);
      if (last) last.stated ??= wanted ?? shown;
      return steps;
    });
    const last = own.at(-1);
    if (last) last.stated = snippet.wanted ?? last.stated ?? snippet.shown;
    for (const step of own.slice(0, MOST_EXAMPLES - examples.length))
      examples.push(withLastValue({ ...step, snippet }, examples));
  }
  return examples;
}

/** At a prompt `_` is the last value, and `_7` that of prompt 7. They are written out. */
function withLastValue(example: Example, earlier: readonly Example[]): Example {
  const values = earlier.filter(({ code }) => isExpression(code));
  const code = readBy(example.code).reduce((text, name) => {
    const source = name === '_' ? values.at(-1) : values.findLast(({ snippet }) => name === `_${snippet.number ?? ''}`);
    return source ? withValue(text, name, source.code) : text;
  }, example.code);
  return { ...example, code };
}

/** Whether a name is another with a letter or two left out or put in. */
function isSlipFor(name: string, other: string): boolean {
  const [short = '', long = ''] = [name, other].sort((a, b) => a.length - b.length);
  const extra = long.length - short.length;
  return (
    short.length >= 6 &&
    long.length < 30 &&
    extra > 0 &&
    extra <= 2 &&
    new RegExp(short.split('').join('.{0,2}')).test(long)
  );
}

/** A seed that runs by itself. Statements that need a name which nothing gives are left out. */
export function selfContained(
  source: Seed['source'],
  written: readonly Step[],
  project: Project,
  importer: Importer,
  home?: CodeFile,
): Seed | undefined {
  const codes = written.map(({ code }) => code);
  const lost = new Set(importer.preludeFor(codes, home).unknown);
  const known = [...new Set([...codes.flatMap(boundBy), ...STANDARD])];
  const steps = [...lost].reduce((own, name) => {
    const [meant, ...others] = known.filter((other) => isSlipFor(name, other));
    if (meant === undefined || others.length > 0) return own;
    lost.delete(name);
    return own.map((step) => ({ ...step, code: withValue(step.code, name, meant) }));
  }, written);
  const kept = steps.filter(({ code }) => {
    // A function may never come to the name that it lacks.
    const isLost = !/^(def|class|@)/.test(code) && readBy(code).some((name) => lost.has(name));
    for (const name of boundBy(code)) lost[isLost ? 'add' : 'delete'](name);
    return !isLost;
  });
  const { prelude } = importer.preludeFor(
    kept.map(({ code }) => code),
    home,
  );
  // The import of a name that the base lacks may be the very thing that is asked for, so it stays a statement.
  const first = kept.findIndex(({ code }) => !isImport(code) || !importer.isSure(code));
  if (first === -1) return undefined;
  const isConfigured = kept.some(({ code }) => code.includes('settings.configure('));
  const setup = [
    ...(project.usesDjango && !isConfigured ? djangoSetupFor(kept) : []),
    ...kept.slice(0, first).map(({ code }) => code),
    ...prelude,
  ];
  return seedOf(source, setup, withAssignmentsShown(kept.slice(first)));
}
