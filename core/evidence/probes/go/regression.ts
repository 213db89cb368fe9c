import { posix } from 'node:path';
import type { Language } from '../language';
import { checksOf, TEXT } from './checks';
import { isTestFile, Layout } from './layout';
import { Plan } from './plan';

import { packageOf, usualName, type Import } from './statement';
import { namesIn, unqualified } from './tokens';

const STANDARD = ['fmt', 'math/big', 'os', 'path/filepath', 'reflect', 'runtime', 'testing', 'time'];

export const regressionTests: NonNullable<Language['regressionTests']> = async (
  expectations,
  { tree, paths, changed },
) => {
  const layout = new Layout(tree, paths);
  const sources = changed.filter((path) => path.endsWith('.go') && !isTestFile(path));
  const near = sources.map((path) => posix.dirname(path));
  const plans = await Promise.all(
    expectations.map(async ({ script, outcome }) => {
      const { steps } = new Plan(script);
      const line = packageOf(steps.find(({ kind }) => kind === 'package')?.text ?? '');
      const home = line && (await (line.folder ? layout.packageAt(line.folder) : layout.packageNamed(line.name, [])));
      return { steps, outcome, home };
    }),
  );
  // One script inside a package takes the whole file there.
  const inside = plans.find(({ home }) => home)?.home;
  const tested = inside ?? (await layout.packageAt(near[0] ?? '.'));
  if (!tested) return undefined;
  const stem = posix.basename(sources.find((path) => posix.dirname(path) === tested.folder) ?? tested.name, '.go');
  let suffix = '';
  const pathOf = (): string => posix.join(tested.folder, `${stem}_behaviour${suffix}_test.go`);
  for (let count = 2; [...paths, ...changed].includes(pathOf()); count++) suffix = String(count);

  const imports = new Map<string, Import>(STANDARD.map((path) => [usualName({ path }), { path }]));
  if (!inside) imports.set(tested.name, { path: tested.path });
  const globals = new Set<string>();
  const tests = plans.flatMap(({ steps, outcome, home }) => {
    const own = steps.flatMap((step) => step.imports);
    const nameOf = (one: Import): string => one.alias ?? (one.path === tested.path ? tested.name : usualName(one));
    const itself = inside && [tested.name, ...own.filter(({ path }) => path === tested.path).map(nameOf)];
    const local = (code: string): string => (itself ?? []).reduce(unqualified, code);
    const last = steps.at(-1);
    const clashes = own.some((one) => (imports.get(nameOf(one))?.path ?? one.path) !== one.path);
    if (last?.kind !== 'expression' || (home && home !== inside) || clashes) return [];
    const isWritable = (literal: string): boolean => {
      const names = namesIn(literal);
      const qualifiers = names.filter(({ end }) => literal[end] === '.').map(({ text }) => text);
      const hasHidden =
        names.some(({ text, end }) => /^[a-z]/.test(text) && literal[end] === ':') || /\w\.[a-z]\w*[{(]/.test(literal);
      return qualifiers.every(
        (name) =>
          itself?.includes(name) === true || (!hasHidden && (imports.has(name) || own.map(nameOf).includes(name))),
      );
    };
    const earlier = steps.slice(0, -1).filter(({ kind }) => kind !== 'import' && kind !== 'package');
    const variables = earlier.flatMap(({ kind, declares }) => (kind === 'var' ? declares : []));
    const checks = checksOf(last.text, variables, outcome, isWritable);
    if (!checks) return [];
    for (const one of own)
      if (!(inside && one.path === tested.path)) imports.set(one.alias === '_' ? one.path : nameOf(one), one);
    const lines = earlier.flatMap((step, index) => {
      if (step.isGlobal) return (globals.add(local(step.text)), []);
      const later = [...earlier.slice(index + 1), last].flatMap(({ uses }) => uses);
      const unused = step.kind === 'var' ? step.declares.filter((name) => !later.includes(name)) : [];
      const isBare = step.kind === 'expression' && !step.text.endsWith(')');
      return [isBare ? `_ = ${step.text}` : step.text, ...unused.map((name) => `_ = ${name}`)];
    });
    const helper = checks.some((line) => /(^|\s)text\(/.test(line)) ? TEXT.split('\n') : [];
    // The checks have a scope of their own where their names would clash with the script's.
    const scoped = variables.some((name) => /^(got|before|argument|output|text|printed|std)/.test(name));
    const body = [
      ...lines,
      ...(scoped ? ['{', ...[...helper, ...checks].map((line) => `\t${line}`), '}'] : [...helper, ...checks]),
    ];
    return `\tt.Run(${JSON.stringify(local(last.text))}, func(t *testing.T) {\n${body.map((line) => `\t\t${local(line)}`).join('\n')}\n\t})`;
  });
  if (tests.length === 0) return undefined;

  const title = stem.replace(/(?:^|[^A-Za-z\d]+)(.?)/g, (_, letter: string) => letter.toUpperCase());
  const code = [...globals, `func Test${title}Behaviour${suffix}(t *testing.T) {\n${tests.join('\n')}\n}`].join('\n\n');
  const used = new Set(namesIn(code).flatMap(({ text, end }) => (code[end] === '.' ? text : [])));
  const specs = [...imports]
    .filter(([name, { alias }]) => used.has(name) || alias === '_' || alias === '.')
    .sort(([, a], [, b]) => (a.path < b.path ? -1 : 1))
    .map(([, { path, alias }]) => `\t${alias ? `${alias} ` : ''}"${path}"`);
  const text = `package ${tested.name}${inside ? '' : '_test'}\n\nimport (\n${specs.join('\n')}\n)\n\n${code}\n`;
  return { path: pathOf(), text, count: tests.length };
};
