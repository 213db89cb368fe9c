import { posix } from 'node:path';
import { roleOf } from '../../../../patch/file-roles';
import { isFile } from '../../../../patch/tree';
import { CodeFile } from '../../../../repo/code-file';
import { ModuleResolver } from '../../../../repo/modules';
import { SoughtName } from '../../../../repo/words';
import { decodeSource } from '../../../../support/text';
import type { SymbolImpact } from '../../../review/assessment';
import type { Scene } from '../../language';

/** Read where the repository is too large to search. */
const NEAREST_FILES = 400;

export function isTestPath(path: string): boolean {
  return roleOf({ path, kind: 'modify' }) === 'test';
}

export async function filesAt({ tree }: Scene, paths: readonly string[]): Promise<CodeFile[]> {
  const entries = await tree.read(paths);
  return paths.flatMap((path) => {
    const entry = entries.get(path);
    return isFile(entry) ? new CodeFile(path, decodeSource(entry.content)) : [];
  });
}

/** From 0 to 1: how alike the words of two paths are. It pairs `shop/cart.py` with `tests/shop/test_cart.py`. */
function likeness(first: string, second: string): number {
  const wordsOf = (path: string): Set<string> =>
    new Set(
      path
        .split(/[/_.]+/)
        .flatMap((word) =>
          /^(py|tests?|init|src|)$/.test(word) ? [] : word.replace(/ies$/, 'y').replace(/s$/, '').slice(0, 5),
        ),
    );
  const [own, other] = [wordsOf(first), wordsOf(second)];
  const shared = [...own].filter((word) => other.has(word)).length;
  return shared / Math.max(1, own.size + other.size - shared);
}

/** The base's Python code, and what the candidates change in it. */
export class Project {
  /** The Python source files that any candidate changes. */
  readonly changed: string[];
  /** Those that more candidates change come first. */
  readonly symbols: SymbolImpact[];
  readonly files = new Map<string, CodeFile>();
  private readonly resolver = new ModuleResolver(this.files);
  private readonly nearnesses = new Map<string, number>();
  private readonly holders = new Map<string, CodeFile[]>();

  private constructor(readonly scene: Scene) {
    const files = scene.candidates.flatMap((one) => one.files);
    const paths = scene.suspects ?? files.flatMap(({ role, oldPath }) => (role === 'source' ? oldPath : []));
    this.changed = [...new Set(paths.filter((path) => path.endsWith('.py')))];
    const impact = scene.candidates.flatMap((one) => one.impact).filter(({ file }) => file.endsWith('.py'));
    const twinsOf = ({ file, symbol }: SymbolImpact): SymbolImpact[] =>
      impact.filter((one) => one.file === file && one.symbol === symbol);
    this.symbols = impact
      .filter((one) => twinsOf(one)[0] === one)
      .sort((a, b) => twinsOf(b).length - twinsOf(a).length);
  }

  static async of(scene: Scene): Promise<Project> {
    const project = new Project(scene);
    const { codebase } = scene;
    const paths = scene.paths.filter((path) => path.endsWith('.py'));
    const files = codebase
      ? paths.flatMap((path) => codebase.file(path) ?? [])
      : await filesAt(scene, project.nearest(paths).slice(0, NEAREST_FILES));
    for (const file of files) project.files.set(file.path, file);
    return project;
  }

  get usesDjango(): boolean {
    return this.changed.some(
      (path) => path.startsWith('django/') || /^(from|import) django\b/m.test(this.files.get(path)?.text ?? ''),
    );
  }

  /** From 0 to 1: how close a path is to the changed files. */
  nearness(path: string): number {
    const known = this.nearnesses.get(path) ?? Math.max(0, ...this.changed.map((changed) => likeness(path, changed)));
    this.nearnesses.set(path, known);
    return known;
  }

  nearest(paths: readonly string[]): string[] {
    return paths.toSorted((a, b) => this.nearness(b) - this.nearness(a));
  }

  /** The nearest first. */
  filesWith(word: string): CodeFile[] {
    const sought = new SoughtName(word);
    const known =
      this.holders.get(word) ??
      [...this.files.values()]
        .filter((file) => file.holds(sought))
        .sort((a, b) => this.nearness(b.path) - this.nearness(a.path));
    this.holders.set(word, known);
    return known;
  }

  /** The name that a file is imported by. */
  moduleOf(path: string): string {
    const parts = path.replace(/(\/__init__)?\.py$/, '').split('/');
    const top = parts.findIndex((_, at) => this.files.has(posix.join(...parts.slice(0, at + 1), '__init__.py')));
    return parts.slice(top === -1 ? Number(parts[0] === 'src') : top).join('.');
  }

  /** The file that an import in `importer` names, if it is one of the project's. */
  fileOf(module: string, importer = 'probe.py'): CodeFile | undefined {
    return this.files.get(this.resolver.resolve(importer, module) ?? '');
  }
}
