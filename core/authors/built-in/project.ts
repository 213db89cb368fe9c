import { symbolsOf, type CodeSymbol } from '../../locate/symbols';
import { isBinary } from '../../patch/from-changes';
import { SYMLINK } from '../../patch/model';
import { isFile, type Tree, type TreeEntry } from '../../patch/tree';
import { git, splitOnNul } from '../../repo/git';
import type { Repository } from '../../repo/repository';
import type { SyntaxReader } from '../../repo/syntax';
import { holdsSecrets } from './access';
import { textOf } from './file-text';

/** The commit that attempts start from. They share what has been read and parsed of it. */
export class Project {
  readonly tree: Tree;
  private listing?: Promise<string[]>;
  private readonly parsed = new Map<string, { text: string; symbols: Promise<CodeSymbol[] | undefined> }>();

  constructor(
    readonly repository: Repository,
    readonly commit: string,
    readonly syntax: SyntaxReader,
  ) {
    this.tree = repository.treeAt(commit);
  }

  paths(): Promise<string[]> {
    const args = ['ls-tree', '-r', '-z', '--name-only', '--full-tree', this.commit];
    return (this.listing ??= git(this.repository.root, args).then((output) =>
      splitOnNul(output).filter((path) => !holdsSecrets(path)),
    ));
  }

  /** Undefined if the text cannot be parsed. */
  symbols(path: string, text: string): Promise<CodeSymbol[] | undefined> {
    const known = this.parsed.get(path);
    if (known?.text === text) return known.symbols;
    const symbols = symbolsOf(this.syntax, path, text);
    this.parsed.set(path, { text, symbols });
    return symbols;
  }
}

/** Undefined for whatever a model may not read. */
export function readableText(path: string, entry: TreeEntry | undefined): string | undefined {
  const isText = isFile(entry) && entry.mode !== SYMLINK && !isBinary(entry.content);
  return isText && !holdsSecrets(path) ? textOf(entry.content) : undefined;
}

/** `Cart.total`, `Cart` or `total`. Empty for a whole file. */
export function nameOf({ class_name, function_name }: { class_name?: string; function_name?: string }): string {
  return [class_name, function_name].filter(Boolean).join('.');
}
