import { familyOf } from '../patch/file-roles';
import type { FileChange } from '../patch/tree';
import { decodeProse } from '../support/text';
import { importsOf, type Import } from './imports';
import { ModuleResolver } from './modules';
import { isSearched, type SourceTexts } from './source-texts';
import { LinedText } from './syntax-tree';

/** What is worked out once for a commit and shared by all candidates on it. */
interface Shared {
  filesByWord: Map<string, string[]>;
  files: Map<string, CodeFile>;
  resolver: ModuleResolver;
  untouched?: Codebase;
}

const MOST_WORDS_KEPT = 2000;
const sharedByTexts = new WeakMap<SourceTexts, Shared>();

export class CodeFile extends LinedText {
  private knownImports?: Import[];

  constructor(
    readonly path: string,
    text: string,
  ) {
    super(text);
  }

  get imports(): Import[] {
    return (this.knownImports ??= importsOf(this.path, this.text));
  }
}

/** The offsets at which a name stands as a whole word. */
export function occurrences(text: string, word: string, most = Infinity): number[] {
  const found: number[] = [];
  const isWordCharacter = (offset: number): boolean => /[\w$]/.test(text.charAt(offset));
  for (
    let at = word ? text.indexOf(word) : -1;
    at !== -1 && found.length < most;
    at = text.indexOf(word, at + word.length)
  ) {
    if (!isWordCharacter(at - 1) && !isWordCharacter(at + word.length)) found.push(at);
  }
  return found;
}

export function hasWord(text: string, word: string): boolean {
  return occurrences(text, word, 1).length > 0;
}

/** The code of a repository as it is after one candidate. */
export class Codebase {
  private readonly changed = new Map<string, CodeFile | undefined>();
  private readonly shared: Shared;
  /** The last also knows deleted files, so that an import which still names one is found. */
  private readonly resolvers: ModuleResolver[];

  constructor(
    private readonly base: SourceTexts,
    changes: readonly FileChange[],
  ) {
    this.shared = sharedByTexts.get(base) ?? {
      filesByWord: new Map(),
      files: new Map(),
      resolver: new ModuleResolver(base),
    };
    sharedByTexts.set(base, this.shared);
    for (const { path, after } of changes.filter((change) => isSearched(change.path))) {
      this.changed.set(path, after && new CodeFile(path, decodeProse(after.content)));
    }
    this.resolvers = [this.shared.resolver];
    if ([...this.changed].some(([path, file]) => !file || !base.has(path) || path.endsWith('.json'))) {
      const texts = new Map(base);
      for (const [path, file] of this.changed) {
        if (file) texts.set(path, file.text);
        else texts.delete(path);
      }
      this.resolvers.unshift(new ModuleResolver(texts));
    }
  }

  /** The repository before the candidate: the same object for all its rivals, so that answers about it can be kept. */
  get untouched(): Codebase {
    return (this.shared.untouched ??= new Codebase(this.base, []));
  }

  changes(path: string): boolean {
    return this.changed.has(path);
  }

  file(path: string): CodeFile | undefined {
    if (this.changed.has(path)) return this.changed.get(path);
    const text = this.base.get(path);
    const file = this.shared.files.get(path) ?? (text === undefined ? undefined : new CodeFile(path, text));
    if (file) this.shared.files.set(path, file);
    return file;
  }

  /** The files that hold a word and are in the same language as `like`. */
  filesWith(word: string, like: string): CodeFile[] {
    const { filesByWord } = this.shared;
    if (filesByWord.size > MOST_WORDS_KEPT) filesByWord.clear();
    let paths = filesByWord.get(word);
    if (!paths) {
      paths = [];
      for (const [path, text] of this.base) if (hasWord(text, word)) paths.push(path);
      filesByWord.set(word, paths);
    }
    const family = familyOf(like);
    return [...paths.filter((path) => !this.changed.has(path)), ...this.changed.keys()]
      .flatMap((path) => (familyOf(path) === family ? (this.file(path) ?? []) : []))
      .filter((file) => !this.changed.has(file.path) || hasWord(file.text, word));
  }

  /** Whether the candidate wrote any of these lines, going by their text. */
  isNew(path: string, line: number, endLine: number): boolean {
    const file = this.changed.get(path);
    return (
      file !== undefined &&
      !this.base.get(path)?.includes(file.text.slice(file.startOf(line), file.startOf(endLine + 1)))
    );
  }

  resolve(importer: string, specifier: string): string | undefined {
    for (const resolver of this.resolvers) {
      const found = resolver.resolve(importer, specifier);
      if (found) return found;
    }
    return undefined;
  }
}
