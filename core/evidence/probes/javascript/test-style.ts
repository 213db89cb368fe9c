import { posix } from 'node:path';
import { roleOf } from '../../../patch/file-roles';
import type { Tree } from '../../../patch/tree';
import { textsAt } from '../seed-tools';
import { isScriptFile } from './syntax';

export type Framework = 'vitest' | 'jest' | 'mocha' | 'tap' | 'node:test';

/** How the project writes its tests. */
export interface TestStyle {
  /** Of a file that does not exist yet. */
  path: string;
  framework: Framework;
  isModule: boolean;
  /** How an import spells the ending of a file. */
  ending: 'none' | 'js' | 'real';
  /** The manifests of the packages that the tests are in. */
  manifests: string;
  sample: string;
}

const IMPORTED: [Framework, RegExp][] = [
  ['vitest', /['"]vitest['"]/],
  ['jest', /['"]@jest\/globals['"]/],
  ['node:test', /['"]node:test['"]/],
  ['tap', /(from |require\()['"]tap['"]/],
];

export async function testStyleOf(
  tree: Tree,
  paths: readonly string[],
  changed: readonly string[],
): Promise<TestStyle> {
  const source =
    changed.find((path) => isScriptFile(path) && roleOf({ path, kind: 'modify' }) === 'source') ?? 'index.js';
  const stem = posix.basename(source).replace(/\..*/, '');
  const distance = (path: string): number =>
    posix.relative(source, path).split('/').length +
    (posix.basename(path).replace(/\..*/, '') === stem ? 0 : 3) +
    (/\.(test|spec)\./.test(path) ? 0 : 1) -
    Number(path.includes(`/${posix.basename(posix.dirname(source))}/`));
  const [near] = paths
    .filter((path) => isScriptFile(path) && roleOf({ path, kind: 'modify' }) === 'test')
    .filter((path) => !/fixture|snapshot|helper|support|__mocks__|setup|e2e|\.bench\.|-d\.ts$/.test(path))
    .sort((a, b) => distance(a) - distance(b));
  const above = paths.filter(
    (path) => /(^|\/)package\.json$/.test(path) && (near ?? source).startsWith(path.slice(0, -12)),
  );
  const texts = await textsAt(tree, [...above.sort((a, b) => b.length - a.length), ...(near ? [near] : [])]);
  const sample = texts.get(near ?? '') ?? '';
  const manifests = above.map((path) => texts.get(path)).join('\n');
  const installed = (['vitest', 'jest', 'mocha', 'tap'] as const).filter((name) =>
    new RegExp(`"${name}"\\s*:`).test(manifests),
  );
  const inScript = installed.find((name) => new RegExp(`"test"\\s*:\\s*"[^"]*\\b${name}\\b`).test(manifests));
  const framework = IMPORTED.find(([, mark]) => mark.test(sample))?.[0] ?? inScript ?? installed[0] ?? 'node:test';

  const folder = near ? posix.dirname(near) : posix.join(posix.dirname(above[0] ?? '.'), 'test');
  const isTyped = /\.[cm]?tsx?$/.test(source);
  const suffix = /([._-](test|spec))?\.\w+$/.exec(near ?? '')?.[0] ?? `.test.${isTyped ? 'ts' : 'js'}`;
  const prefix = /^test[-_]/.exec(posix.basename(near ?? ''))?.[0] ?? '';
  let path = posix.join(folder, `${prefix}${stem}-behaviour${suffix}`);
  for (let count = 2; paths.includes(path) || changed.includes(path); count++)
    path = posix.join(folder, `${prefix}${stem}-behaviour-${count}${suffix}`);

  const isModule = near
    ? /^import\s/m.test(sample)
    : isTyped || framework === 'vitest' || /"type"\s*:\s*"module"/.test(manifests);
  const spelled = /(?:from |require\()['"]\.[^'"]*?(\.[cm]?[jt]sx?)?['"]/.exec(sample);
  const needsEnding = isModule && framework !== 'vitest' && framework !== 'jest';
  const ending = spelled
    ? spelled[1]?.includes('js')
      ? 'js'
      : spelled[1]
        ? 'real'
        : 'none'
    : needsEnding
      ? 'real'
      : 'none';
  return { path, framework, isModule, ending, manifests, sample };
}
