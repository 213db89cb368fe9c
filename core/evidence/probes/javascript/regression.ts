import { posix } from 'node:path';
import { CodeFile } from '../../../repo/code-file';
import { importsOf } from '../../../repo/imports';
import { ModuleResolver } from '../../../repo/modules';
import { excerpt } from '../../../support/text';
import type { Language } from '../language';
import { textOf } from '../script';
import { textsAt } from '../seed-tools';
import { importLine } from './seeds/exported';
import { stepOf } from './steps';
import { edited, endOf, startOf, tryParse, walk, type Edit } from './syntax';
import { checksOf, PLAIN, type Equal } from './test-body';
import { testStyleOf, type TestStyle } from './test-style';

export const regressionTests: NonNullable<Language['regressionTests']> = async (
  expectations,
  { tree, paths, changed },
) => {
  const style = await testStyleOf(tree, paths, changed);
  const { framework, isModule, path } = style;
  const settings = await textsAt(
    tree,
    paths.filter((one) => /(^|\/)(package|[tj]sconfig[\w.-]*)\.json$/.test(one)),
  );
  const resolver = new ModuleResolver(
    new Map([...paths, ...changed].map((one) => [one, new CodeFile(one, settings.get(one) ?? '')])),
  );
  const moved = (specifier: string): string => {
    const isRoot = /^\.\/?$/.test(specifier);
    const name = /"name"\s*:\s*"([^"]+)"/.exec(settings.get('package.json') ?? '')?.[1];
    return specifierFrom(style, specifier, resolver.resolve('probe.ts', isRoot ? (name ?? './index') : specifier));
  };
  const hasExpect = framework === 'vitest' || framework === 'jest';
  const equal: Equal = (actual, wanted) =>
    hasExpect ? `expect(${actual}).toStrictEqual(${wanted});` : `assert.deepStrictEqual(${actual}, ${wanted});`;
  const isTyped = /\.[cm]?tsx?$/.test(path);

  const shared = new Map<string, string>();
  const tests = expectations.flatMap(({ script, outcome }) => {
    const all = [...script.setup, ...script.statements];
    const checks = checksOf(withSpecifiers(all.at(-1) ?? '', moved), outcome, equal);
    const needsMore = (code: string): boolean =>
      (stepOf(code).dialect === 'tsx' && !path.endsWith('x')) || (!isTyped && hasTypes(code));
    if (!checks || all.some(needsMore)) return [];
    const own = all.slice(0, -1).flatMap((code) => {
      const imports = stepOf(code).loads ? importsOf('probe.ts', code) : [];
      if (imports.length === 0)
        return withSpecifiers(code, moved)
          .replace(/^import\s*(['"].*['"])/, isModule ? 'await import($1)' : 'require($1)')
          .replace(/(?<!;)$/, ';');
      return imports.flatMap(({ local, imported, from }) => {
        const isRequired = !/^import\b|await import/.test(code.trim());
        const wanted = { file: '', local, imported: isModule && isRequired && imported === '*' ? 'default' : imported };
        const line = importLine({ ...wanted, isCommonJs: !isModule }, moved(from));
        if ((shared.get(local) ?? line) === line) return (shared.set(local, line), []);
        // Another test has taken the name for something else.
        const loaded = importLine({ ...wanted, isCommonJs: true }, moved(from));
        return isModule
          ? loaded.replace(
              /require(\(.*\));$/,
              wanted.imported === 'default' ? '(await import$1).default;' : 'await import$1;',
            )
          : loaded;
      });
    });
    const title = excerpt(
      `${(all.at(-1) ?? '').replace(/;$/, '')} gives ${textOf(outcome)}`.replace(/gives (?=raises|prints|yields)/, ''),
      120,
    );
    const body = [...own, ...checks].map((line) => `  ${line}`).join('\n');
    return `${framework === 'mocha' ? 'it' : 'test'}(${JSON.stringify(title)}, async () => {\n${body}\n});`;
  });
  if (tests.length === 0) return undefined;

  const code = tests.join('\n\n');
  const take = (imported: string, from: string, local = imported): string =>
    importLine({ file: '', imported, local, isCommonJs: !isModule }, from);
  const runner =
    framework === 'jest' ? /@jest\/globals/.exec(style.sample)?.[0] : framework === 'mocha' ? undefined : framework;
  const head = [
    // Answers are often about inputs that the types forbid, and this transformer checks them.
    ...(isTyped && /"ts-(jest|node)"/.test(style.manifests) ? ['// @ts-nocheck'] : []),
    ...(hasExpect ? [] : [take('default', 'node:assert', 'assert')]),
    ...(code.includes('inspect(') && !shared.has('inspect') ? [take('inspect', 'node:util')] : []),
    ...(code.includes('formatLogged(') ? [take('format', 'node:util', 'formatLogged')] : []),
    ...(runner ? [take('test', runner).replace('{ test }', hasExpect ? '{ expect, test }' : '{ test }')] : []),
    ...(isModule && /\brequire\(/.test(code)
      ? [take('createRequire', 'node:module'), 'const require = createRequire(import.meta.url);']
      : []),
    ...shared.values(),
  ];
  const helper = code.includes('plain(')
    ? [isTyped ? PLAIN.replace('(value) {', '(value: any): unknown {') : PLAIN]
    : [];
  const body = code.replaceAll('(...values) => void', isTyped ? '(...values: unknown[]) => void' : '$&');
  return { path, text: `${[head.join('\n'), ...helper, body].join('\n\n')}\n`, count: tests.length };
};

/** How the test file names what a probe at the top names so. */
function specifierFrom({ path, ending }: TestStyle, specifier: string, file: string | undefined): string {
  if (file === undefined && !specifier.startsWith('.')) return specifier;
  const target = file ?? specifier;
  const spelled = {
    none: target.replace(/\.[jt]sx?$/, ''),
    js: target.replace(/\.([cm]?)tsx?$/, '.$1js'),
    real: target,
  }[ending];
  return posix.relative(posix.dirname(path), spelled).replace(/^(?!\.\.(\/|$))/, './');
}

function withSpecifiers(code: string, moved: (specifier: string) => string): string {
  const file = tryParse(code);
  const edits: Edit[] = [];
  if (file) {
    walk(file, (node, parent) => {
      const isLoad =
        parent?.type === 'CallExpression' &&
        /^(require|import)$/.test(code.slice(startOf(parent.callee), endOf(parent.callee)));
      if (node.type === 'StringLiteral' && (isLoad || parent?.type === 'ImportDeclaration'))
        edits.push([startOf(node), endOf(node), JSON.stringify(moved(node.value))]);
    });
  }
  return edited(code, edits);
}

function hasTypes(code: string): boolean {
  const file = tryParse(code);
  const kinds: string[] = [];
  if (file) walk(file, ({ type }) => kinds.push(type));
  return kinds.some((kind) => kind.startsWith('TS'));
}
