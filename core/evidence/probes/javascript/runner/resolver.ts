import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createPathsMatcher, parseTsconfig, type TsConfigJson, type TsConfigResult } from 'get-tsconfig';
import { parse as parseJsonc } from 'jsonc-parser';
import { imports as importedBy } from 'resolve.exports';
import { sourcesOf, spellingsOf, targetsOf, type Manifest } from '../entry-points';

type Way = 'import' | 'require';

const DEEPEST_WORKSPACE = 4;

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const isFile = (path: string): boolean => attempt(() => statSync(path, { throwIfNoEntry: false })?.isFile()) === true;
const isInstalled = (path: string): boolean => path.split(sep).includes('node_modules');
const foldersFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...foldersFrom(dirname(folder))];

function manifestIn(folder: string): Manifest | undefined {
  const file = join(folder, 'package.json');
  return isFile(file) ? attempt(() => Object(JSON.parse(readFileSync(file, 'utf8'))) as Manifest) : undefined;
}

/** Finds files as Node does, and as the project's compiler or bundler would where Node does not. */
export class Resolver {
  private readonly answers = new Map<string, Map<string, string>>();
  private readonly configs = new Map<string, TsConfigResult | undefined>();
  private workspaces?: Map<string, string>;

  constructor(
    private readonly root: string,
    /** Files that count as being there. */
    private readonly added: ReadonlySet<string>,
  ) {}

  resolve(specifier: string, importer: string, way: Way): string {
    const known = this.answers.get(way + importer) ?? new Map<string, string>();
    const answer = known.get(specifier);
    if (answer !== undefined) return answer;
    const found = this.find(
      specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier,
      dirname(importer),
      way,
    );
    if (found === undefined) {
      const from = importer === join(this.root, 'probe.ts') ? '' : ` from ${importer}`;
      throw Object.assign(new Error(`Cannot find module '${specifier}'${from}`), { code: 'MODULE_NOT_FOUND' });
    }
    const real = this.added.has(found) ? found : realpathSync.native(found);
    this.answers.set(way + importer, known.set(specifier, real));
    return real;
  }

  optionsFor(file: string): TsConfigJson.CompilerOptions {
    return this.configFor(dirname(file))?.config.compilerOptions ?? {};
  }

  private find(specifier: string, folder: string, way: Way): string | undefined {
    if (/^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier)) {
      const path = resolve(folder, specifier);
      const asFile = /(^|\/)\.{0,2}$/.test(specifier)
        ? undefined
        : spellingsOf(path).find((one) => dirname(one) === dirname(path) && (this.added.has(one) || isFile(one)));
      return asFile ?? this.inPackage(path, '.', way, false) ?? this.inPackage(path, '.', way);
    }
    const config = this.configFor(folder);
    const mapped = firstFile(folder, (config && attempt(() => createPathsMatcher(config)?.(specifier))) ?? []);
    if (mapped !== undefined) return mapped;
    const folders = foldersFrom(folder);
    const own = folders.find((one) => manifestIn(one));
    const manifest = own === undefined ? undefined : manifestIn(own);
    if (own !== undefined && specifier.startsWith('#')) {
      const [target] =
        attempt(() => importedBy({ name: '', ...manifest }, specifier, { require: way === 'require' })) ?? [];
      if (!target?.startsWith('.')) return target && this.find(target, own, way);
      return firstFile(
        own,
        isInstalled(own) ? [target] : sourcesOf({ main: target }, '.', way).filter((one) => !/\/\.$|index$/.test(one)),
      );
    }
    const [, name = '', rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    // A tool that the project uses may have installed a released copy of the project itself.
    const itself = own !== undefined && manifest?.name === name ? [own] : [];
    const installed = folders.map((one) => join(one, 'node_modules', name));
    for (const place of [...itself, ...installed]) {
      const real = attempt(() => statSync(place, { throwIfNoEntry: false }) && realpathSync.native(place));
      const workspace = real && isInstalled(real) && folder === this.root ? this.workspaceNamed(name, true) : undefined;
      const found = real && this.inPackage(workspace ?? real, `.${rest}`, way);
      if (found) return found;
    }
    const workspace = isInstalled(folder) ? undefined : this.workspaceNamed(name, false);
    return workspace && this.inPackage(workspace, `.${rest}`, way);
  }

  private inPackage(
    folder: string,
    subpath: string,
    way: Way,
    prefersSources = !isInstalled(folder),
  ): string | undefined {
    const manifest = manifestIn(folder) ?? {};
    if (prefersSources) return firstFile(folder, sourcesOf(manifest, subpath, way));
    const inner = subpath !== '.' && !manifest.exports ? manifestIn(join(folder, subpath))?.main : undefined;
    return firstFile(folder, [...targetsOf(manifest, subpath, way), ...(inner ? [join(subpath, inner)] : [])]);
  }

  /** With `isDeclared`, only in a project that says it has workspaces. */
  private workspaceNamed(name: string, isDeclared: boolean): string | undefined {
    if (
      isDeclared &&
      !('workspaces' in (manifestIn(this.root) ?? {})) &&
      !isFile(join(this.root, 'pnpm-workspace.yaml'))
    )
      return undefined;
    if (this.workspaces) return this.workspaces.get(name);
    this.workspaces = new Map();
    for (let [level, depth] = [[this.root], 0]; depth <= DEEPEST_WORKSPACE; depth++) {
      for (const folder of level) {
        const found = manifestIn(folder)?.name;
        if (found && !this.workspaces.has(found)) this.workspaces.set(found, folder);
      }
      level = level.flatMap((folder) =>
        (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [])
          .filter(
            (entry) => entry.isDirectory() && !/^(\.|node_modules$|_*(fixtures?|tests?|mocks)_*$)/.test(entry.name),
          )
          .map((entry) => join(folder, entry.name)),
      );
    }
    return this.workspaces.get(name);
  }

  private configFor(folder: string): TsConfigResult | undefined {
    if (this.configs.has(folder)) return this.configs.get(folder);
    if (isInstalled(folder) || !`${folder}${sep}`.startsWith(`${this.root}${sep}`)) return undefined;
    const path = ['tsconfig.json', 'jsconfig.json', 'tsconfig.base.json']
      .map((name) => join(folder, name))
      .find(isFile);
    const config = path === undefined ? this.configFor(dirname(folder)) : readConfig(path);
    this.configs.set(folder, config);
    return config;
  }
}

/** One that only refers to others stands for the first of them. One whose parent is not installed still has its own paths. */
function readConfig(path: string, depth = 0): TsConfigResult | undefined {
  const alone = (): TsConfigJson => parseJsonc(readFileSync(path, 'utf8')) as TsConfigJson;
  const config = attempt(() => parseTsconfig(path)) ?? attempt(alone);
  const reference =
    config?.files?.length === 0 && !config.compilerOptions?.paths ? config.references?.[0]?.path : undefined;
  const referred = reference && depth === 0 && resolve(dirname(path), reference);
  return referred && isFile(referred) ? readConfig(referred, 1) : config && { path, config };
}

function firstFile(folder: string, paths: readonly string[]): string | undefined {
  return paths
    .flatMap((path) =>
      spellingsOf(resolve(folder, path)).filter((one) => path !== './.' || one.startsWith(folder + sep)),
    )
    .find(isFile);
}
