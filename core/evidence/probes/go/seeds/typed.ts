import { posix } from 'node:path';
import type { Scene } from '../../language';
import type { Script } from '../../script';
import { isTestFile, Layout } from '../layout';
import { scriptOf } from './scripts';

/** One who writes a package clause or an import has said all that is needed. */
export function withImports(statements: string[], { tree, paths, candidates }: Scene): Promise<Script | undefined> {
  if (statements.some((code) => /^(package|import)\b/.test(code))) return Promise.resolve(undefined);
  const changed = candidates.flatMap(({ changes }) => changes.map(({ path }) => path));
  const near = changed.filter((path) => path.endsWith('.go') && !isTestFile(path)).map((path) => posix.dirname(path));
  return scriptOf(statements, { layout: new Layout(tree, paths), near: [...new Set(near)], imports: [] });
}
