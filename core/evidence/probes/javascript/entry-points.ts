import { exports as exportedBy } from 'resolve.exports';

export interface Manifest {
  name?: string;
  type?: string;
  main?: string;
  module?: string;
  source?: string;
  exports?: unknown;
  imports?: unknown;
}

const ENDINGS = ['.ts', '.tsx', '.js', '.jsx', '.mjs', '.cjs', '.mts', '.cts', '.json'];
const BUILT = /^(\.\/)?((dist|build|out|lib|esm?|cjs|commonjs|umd|node)\/)+/;

/** The files that a path in an import may mean, in order. */
export function spellingsOf(path: string): string[] {
  const stem = path.replace(/\.[cm]?jsx?$/, '');
  const typed = stem === path ? [] : [path.replace(/js(x?)$/, 'ts$1'), ...ENDINGS.map((ending) => stem + ending)];
  return [
    path,
    ...typed,
    ...ENDINGS.map((ending) => path + ending),
    ...ENDINGS.map((ending) => `${path}/index${ending}`),
  ];
}

/** What a package's manifest says that a subpath such as `.` or `./utils` is. */
export function targetsOf(manifest: Manifest, subpath: string, way: 'import' | 'require'): string[] {
  if (manifest.exports === undefined || manifest.exports === null)
    return subpath === '.'
      ? [manifest.main, manifest.module, 'index'].filter((one) => typeof one === 'string')
      : [subpath];
  return [way === 'require', way !== 'require'].flatMap((require) => {
    try {
      return exportedBy({ name: '', ...manifest }, subpath, { require }) ?? [];
    } catch {
      return []; // It is not exported in this way.
    }
  });
}

/** The same for a package of the project. A patch changes its sources, so those come before what a build makes of them. */
export function sourcesOf(manifest: Manifest, subpath: string, way: 'import' | 'require'): string[] {
  const targets = targetsOf(manifest, subpath, way);
  const isOutput = (target: string): boolean => /^(\.\/)?(dist|build|out)\//.test(target);
  const stems = targets.map((target) => target.replace(BUILT, '').replace(/(\.(cjs|esm?|umd|min))*\.[cm]?js$/, ''));
  const declared = subpath === '.' && typeof manifest.source === 'string' ? [manifest.source] : [];
  const guesses = ['src', 'source', 'lib', '.'].flatMap((folder) =>
    [...stems, subpath].map((stem) => `${folder}/${stem}`),
  );
  return [...declared, ...targets.filter((target) => !isOutput(target)), ...guesses, ...targets];
}
