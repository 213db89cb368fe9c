import { posix } from 'node:path';
import type { Tree } from '../../../patch/tree';
import { textsAt } from '../seed-tools';
import { importPathOf, moduleAround, modulePathIn, type Module } from './packages';
import { statementOf, type Statement } from './statement';
import { statementsIn } from './tokens';

export interface Package {
  name: string;
  folder: string;
  path: string;
  /** What its files other than tests declare. */
  declarations: Statement[];
  names: Set<string>;
}

export const isTestFile = (path: string): boolean => path.endsWith('_test.go');

export function declarationsIn(text: string): Statement[] {
  return statementsIn(text).map((statement) => statementOf(statement.text));
}

export function packageNameIn(text: string): string | undefined {
  return /^package\s+([\p{L}\d_]+)/mu.exec(text)?.[1];
}

/** The line that runs a script inside a package. */
export function packageLine({ name, folder }: Package): string {
  return `package ${name}${folder === '.' && name !== 'main' ? '' : ` // ${folder}`}`;
}

/** The packages of the base, read without running anything. */
export class Layout {
  private readonly packages = new Map<string, Promise<Package | undefined>>();
  private modules?: Promise<Module[]>;

  constructor(
    private readonly tree: Tree,
    private readonly paths: readonly string[],
  ) {}

  filesIn(folder: string): string[] {
    return this.paths.filter((path) => path.endsWith('.go') && posix.dirname(path) === folder);
  }

  packageAt(folder: string): Promise<Package | undefined> {
    const known = this.packages.get(folder) ?? this.read(folder);
    this.packages.set(folder, known);
    return known;
  }

  /** One of those in the folders given, or else one in a folder of that name. */
  async packageNamed(name: string, near: readonly string[]): Promise<Package | undefined> {
    const named = this.paths.filter((path) => path.endsWith('.go') && posix.basename(posix.dirname(path)) === name);
    for (const folder of new Set([...near, '.', ...named.map((path) => posix.dirname(path))])) {
      const found = /(^|\/)(vendor|testdata)\//.test(folder) ? undefined : await this.packageAt(folder);
      if (found?.name === name) return found;
    }
    return undefined;
  }

  private async read(folder: string): Promise<Package | undefined> {
    this.modules ??= textsAt(
      this.tree,
      this.paths.filter((path) => posix.basename(path) === 'go.mod'),
    ).then((texts) =>
      [...texts].map(([path, text]) => ({ folder: posix.dirname(path), path: modulePathIn(text) ?? '' })),
    );
    const module = moduleAround(await this.modules, folder);
    const files = await textsAt(
      this.tree,
      this.filesIn(folder).filter((path) => !isTestFile(path)),
    );
    const texts = [...files.values()].filter((text) => !/^\/\/ ?(go:build|\+build) ignore/m.test(text));
    const name = packageNameIn(texts[0] ?? '');
    if (!module || name === undefined) return undefined;
    const declarations = texts.flatMap(declarationsIn);
    return {
      name,
      folder,
      path: importPathOf(module, folder),
      declarations,
      names: new Set(declarations.flatMap(({ declares }) => declares)),
    };
  }
}
