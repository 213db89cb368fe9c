import type { CodeFile } from '../../../../repo/code-file';
import { importsOf, type Import } from '../../../../repo/imports';
import { hasWord } from '../../../../repo/words';
import { boundBy, isImport, missingFrom, readBy } from './names';
import { isTestPath, type Project } from './project';
import { maskOf } from './statements';

const MOST_VOTERS = 150;
const DEEPEST = 3;
const CUSTOMARY = new Map([
  ['np', 'numpy'],
  ['pd', 'pandas'],
]);
export const STANDARD = new Set(
  `abc asyncio collections copy dataclasses datetime decimal enum fractions functools inspect io itertools json math
  operator os pathlib pickle random re string sys tempfile textwrap time types typing uuid warnings`.split(/\s+/),
);

function written({ from, imported, local }: Pick<Import, 'from' | 'imported' | 'local'>): string {
  if (imported === '*' && local !== '*') return `import ${from}${local === from ? '' : ` as ${local}`}`;
  return `from ${from} import ${imported}${local === imported ? '' : ` as ${local}`}`;
}

/** An import with only the names that are used, so that it is short, and fails only where it has to. */
export function trimmedImport(code: string, used: ReadonlySet<string>): string[] {
  const kept = importsOf('a.py', code).filter(({ local }) => local === '*' || used.has(local.split('.')[0] ?? ''));
  const [first, ...others] = kept.map(written);
  if (first === undefined || code.startsWith('import')) return kept.map(written);
  return [[first, ...others.map((line) => line.replace(/^from \S+ import /, ''))].join(', ')];
}

function merged(imports: readonly string[]): string[] {
  const byModule = new Map<string, string>();
  for (const line of imports) {
    const [head = line, name] = line.split(/(?<= import) /);
    const earlier = byModule.get(head);
    byModule.set(head, earlier === undefined ? line : `${earlier}, ${name ?? ''}`);
  }
  return [...byModule.values()];
}

/** Finds what the project itself would write to get a name. */
export class Importer {
  private readonly found = new Map<string, string | undefined>();

  constructor(private readonly project: Project) {}

  /** The statements that give the names which `statements` lack, and the names that nothing gives. */
  preludeFor(statements: readonly string[], home?: CodeFile, depth = 0): { prelude: string[]; unknown: string[] } {
    const stars = statements.flatMap((code) => /^from (\S+) import \*/.exec(code)?.[1] ?? []);
    const [prelude, unknown]: [string[], string[]] = [[], []];
    for (const name of missingFrom(statements)) {
      if (stars.some((module) => this.exports(this.project.fileOf(module), name))) continue;
      const isLocal = home && this.defines(home, name) && !isTestPath(home.path);
      const line = isLocal ? this.publicImport(home, name) : this.lineFor(name);
      const inner = line === undefined || depth > DEEPEST ? undefined : this.preludeFor([line], home, depth + 1);
      if (line !== undefined && inner?.unknown.length === 0) prelude.push(...inner.prelude, line);
      else if (stars.every((module) => this.project.fileOf(module))) unknown.push(name);
    }
    const lines = [...new Set(prelude)];
    return { prelude: [...merged(lines.filter(isImport)), ...lines.filter((line) => !isImport(line))], unknown };
  }

  /** Whether an import works on the base, as far as can be told without running it. */
  isSure(code: string): boolean {
    return importsOf('a.py', code).every(({ from, imported }) => {
      const module = this.project.fileOf(from);
      if (!module) return STANDARD.has(from);
      return (
        imported === '*' ||
        !!this.project.fileOf(`${from}.${imported}`) ||
        !!this.exports(module, imported) ||
        hasWord(module.text, imported)
      );
    });
  }

  /** From the shortest module that offers it. */
  publicImport(file: CodeFile, name: string): string {
    const parts = this.project.moduleOf(file.path).split('.');
    const packages = parts.map((_, at) => parts.slice(0, at + 1).join('.'));
    const from = packages.find((module) => this.exports(this.project.fileOf(module), name) === file) ?? parts.join('.');
    return written({ from, imported: name, local: name });
  }

  private defines({ text }: CodeFile, name: string): boolean {
    return new RegExp(`^((async )?def|class) ${name}\\b|^${name}(: .*)? = `, 'm').test(text);
  }

  /** The file that defines what a module offers under a name. */
  private exports(file: CodeFile | undefined, name: string, depth = 0): CodeFile | undefined {
    if (!file || depth > DEEPEST + 1) return undefined;
    if (this.defines(file, name)) return file;
    for (const { local, imported, from, start } of file.imports) {
      const isPassedOn = (local === name && imported === name) || local === '*';
      const origin =
        isPassedOn &&
        /\S/.test(file.text.charAt(start)) &&
        this.exports(this.project.fileOf(from, file.path), name, depth + 1);
      if (origin) return origin;
    }
    return undefined;
  }

  private lineFor(name: string): string | undefined {
    if (!this.found.has(name)) this.found.set(name, this.search(name));
    return this.found.get(name);
  }

  private search(name: string): string | undefined {
    const { project } = this;
    if (project.fileOf(name)?.path.endsWith('__init__.py') && !isTestPath(project.fileOf(name)?.path ?? ''))
      return `import ${name}`;
    const customary = CUSTOMARY.get(name);
    if (customary) return `import ${customary} as ${name}`;
    const tops = project.changed.flatMap((path) => project.moduleOf(path).split('.', 1));
    const top = tops.find((module) => this.exports(project.fileOf(module), name));
    if (top !== undefined) return written({ from: top, imported: name, local: name });
    const holders = project.filesWith(name);
    const votes = new Map<string, number>();
    const voters = new Map<string, number>();
    const vote = (line: string, weight: number): void => {
      votes.set(line, (votes.get(line) ?? 0) + weight);
      voters.set(line, (voters.get(line) ?? 0) + 1);
    };
    for (const file of holders.slice(0, MOST_VOTERS)) {
      const isTest = isTestPath(file.path);
      const weight = (isTest ? 1 : 0.5) * (0.2 + project.nearness(file.path)) ** 2;
      if (!isTest && this.defines(file, name) && !/^(docs?|examples?|bin|scripts)\//.test(file.path))
        vote(this.publicImport(file, name), weight * (project.changed.includes(file.path) ? 4 : 1));
      for (const one of file.imports.filter(({ local }) => local === name)) {
        const module = project.fileOf(one.from, file.path);
        const origin = one.imported === name ? this.exports(module, name) : undefined;
        if (module && isTestPath(module.path)) continue;
        if (origin) vote(this.publicImport(origin, name), weight);
        else if (!one.from.startsWith('.')) vote(written(one), weight);
      }
      const declaration = isTest ? declarationOf(name, file.text) : undefined;
      if (declaration) vote(declaration, weight / 2);
    }
    // A letter or two means what it means here only where many files agree.
    const isPlain = (line: string): boolean =>
      name.length > 2 || (voters.get(line) ?? 0) >= Math.min(3, holders.length / 4);
    const [best] = [...votes].filter(([line]) => isPlain(line)).sort(([, a], [, b]) => b - a)[0] ?? [];
    return best ?? (STANDARD.has(name) ? `import ${name}` : undefined);
  }
}

/** A value that is made from nothing but its own name, such as `x = Symbol('x')`, means the same everywhere. */
function declarationOf(name: string, text: string): string | undefined {
  const line = new RegExp(`^\\s*(${name} = \\w+\\((['"])${name}\\2[^\\n]*\\))$`, 'm').exec(text)?.[1];
  return line && !/\w=/.test(maskOf(line)) && readBy(line).length === 1 && boundBy(line).length === 1
    ? line
    : undefined;
}
