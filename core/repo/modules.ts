import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod/mini';
import { languageOf } from '../patch/file-roles';
import { ancestorsOf } from '../patch/safe-path';
import type { SourceFiles } from './source-files';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mjs', '.cjs', '.mts', '.cts'];
const SUFFIXES = ['', ...EXTENSIONS, ...EXTENSIONS.map((extension) => `/index${extension}`)];

const tsconfig = z.object({
  extends: z.optional(z.union([z.string(), z.array(z.string())])),
  compilerOptions: z.optional(
    z.object({ baseUrl: z.optional(z.string()), paths: z.optional(z.record(z.string(), z.array(z.string()))) }),
  ),
});
const manifest = z.looseObject({ name: z.string() });

interface PathSettings {
  baseUrl?: string;
  paths?: { folder: string; patterns: Record<string, string[]> };
}

/** Finds the file of the repository that an import names. */
export class ModuleResolver {
  private packages?: Map<string, { folder: string; fields: Record<string, unknown> }>;
  private readonly answers = new Map<string, string | undefined>();
  private readonly settings = new Map<string, PathSettings>();

  constructor(private readonly files: SourceFiles) {}

  resolve(importer: string, specifier: string): string | undefined {
    const isPython = languageOf(importer) === 'python';
    const key = `${String(isPython)} ${importer.slice(0, importer.lastIndexOf('/') + 1)} ${specifier}`;
    if (!this.answers.has(key))
      this.answers.set(key, isPython ? this.python(importer, specifier) : this.script(importer, specifier));
    return this.answers.get(key);
  }

  private python(importer: string, module: string): string | undefined {
    const dots = /^\.*/.exec(module)?.[0].length ?? 0;
    const tail = module.slice(dots).replaceAll('.', '/');
    const above = ['', ...ancestorsOf(importer)];
    // A folder with __init__.py is a package, not a place that imports start from.
    const roots = dots
      ? [above.at(-dots) ?? '']
      : [
          ...above.toReversed().filter((folder) => !folder || !this.files.has(`${folder}/__init__.py`)),
          ...above.flatMap((folder) => ['src', 'lib'].map((name) => posix.join(folder, name))),
        ];
    for (const root of roots) {
      const stem = posix.join(root, tail);
      const found = [`${stem}.py`, posix.join(stem, '__init__.py')].find((path) => this.files.has(path));
      if (found) return found;
    }
    return undefined;
  }

  private script(importer: string, specifier: string): string | undefined {
    if (specifier.startsWith('.')) return this.scriptFile(posix.join(posix.dirname(importer), specifier));
    for (const stem of [...this.throughTsconfig(importer, specifier), ...this.throughPackages(specifier)]) {
      const found = this.scriptFile(stem);
      if (found) return found;
    }
    return undefined;
  }

  private scriptFile(stem: string): string | undefined {
    // TypeScript imports `./a.js` and means `./a.ts`.
    for (const base of [stem.replace(/\/$/, ''), stem.replace(/(\.d\.ts|\.[cm]?jsx?)$/, '')]) {
      const found = SUFFIXES.map((suffix) => posix.normalize(base + suffix)).find((path) => this.files.has(path));
      if (found) return found;
    }
    return undefined;
  }

  private throughTsconfig(importer: string, specifier: string): string[] {
    const file = ['', ...ancestorsOf(importer)]
      .flatMap((folder) => ['jsconfig.json', 'tsconfig.json'].map((name) => posix.join(folder, name)))
      .findLast((path) => this.files.has(path));
    const { baseUrl, paths } = file ? this.settingsOf(file) : {};
    const mapped = Object.entries(paths?.patterns ?? {}).flatMap(([pattern, targets]) => {
      const middle = matchPattern(pattern, specifier);
      return middle === undefined
        ? []
        : targets.map((target) => posix.join(baseUrl ?? paths?.folder ?? '', target.replace('*', middle)));
    });
    return baseUrl === undefined ? mapped : [...mapped, posix.join(baseUrl, specifier)];
  }

  private settingsOf(file: string): PathSettings {
    const known = this.settings.get(file);
    if (known) return known;
    const settings: PathSettings = {};
    // Set before the parents are read, so that a loop of `extends` ends.
    this.settings.set(file, settings);
    const folder = posix.dirname(file);
    const { extends: parents = [], compilerOptions } =
      tsconfig.safeParse(parse(this.files.get(file)?.text ?? '')).data ?? {};
    for (const parent of [parents].flat()) {
      Object.assign(settings, this.settingsOf(posix.join(folder, parent.replace(/(\.json)?$/, '.json'))));
    }
    if (compilerOptions?.baseUrl !== undefined) settings.baseUrl = posix.join(folder, compilerOptions.baseUrl);
    if (compilerOptions?.paths) settings.paths = { folder, patterns: compilerOptions.paths };
    return settings;
  }

  private throughPackages(specifier: string): string[] {
    this.packages ??= new Map(
      [...this.files].flatMap(([path, { text }]) => {
        const fields = posix.basename(path) === 'package.json' ? manifest.safeParse(parse(text)).data : undefined;
        return fields ? [[fields.name, { folder: posix.dirname(path), fields }] as const] : [];
      }),
    );
    const [, name = '', subpath = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    const found = this.packages.get(name);
    if (!found) return [];
    const { exports, source, module, main, types } = found.fields;
    const bySubpath = Object.entries(typeof exports === 'object' ? { ...exports } : {}).flatMap(([pattern, target]) => {
      const middle = matchPattern(pattern, `.${subpath}`);
      return middle === undefined ? [] : stringsIn(target).map((path) => path.replace('*', middle));
    });
    const entries = [...bySubpath, ...(subpath ? [subpath] : stringsIn([source, module, main, types, exports]))];
    // Manifests point at build output, which is not in the repository. Its source usually has the same name.
    const sources = entries.map((path) => path.replace(/^(\.?\/)?((dist|lib|build|out|esm?|cjs|types)\/)*/, 'src/'));
    return [...entries, ...sources, `src${subpath}`, subpath].map((path) => posix.join(found.folder, path));
  }
}

/** What the `*` of a pattern stands for, or undefined if it does not match. */
function matchPattern(pattern: string, text: string): string | undefined {
  const [head = '', tail] = pattern.split('*');
  if (tail === undefined) return pattern === text ? '' : undefined;
  return text.startsWith(head) && text.endsWith(tail) ? text.slice(head.length, text.length - tail.length) : undefined;
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
