import { familyOf } from '../patch/file-roles';
import type { FileChange } from '../patch/tree';
import { decodeSource } from '../support/text';
import { CodeFile } from './code-file';
import { ModuleResolver } from './modules';
import { isSearched, type SourceFiles } from './source-files';
import { SoughtName } from './words';

/** What is worked out once for a commit and shared by all candidates on it. */
interface Shared {
  filesByWord: Map<string, CodeFile[]>;
  resolver: ModuleResolver;
  untouched?: Codebase;
}

const MOST_WORDS_KEPT = 2000;
const sharedByBase = new WeakMap<SourceFiles, Shared>();

/** The code of a repository as it is after one candidate. */
export class Codebase {
  private readonly changed = new Map<string, CodeFile | undefined>();
  private readonly shared: Shared;
  /** The last also knows deleted files, so that an import which still names one is found. */
  private readonly resolvers: ModuleResolver[];

  constructor(
    private readonly base: SourceFiles,
    changes: readonly FileChange[],
  ) {
    this.shared = sharedByBase.get(base) ?? { filesByWord: new Map(), resolver: new ModuleResolver(base) };
    sharedByBase.set(base, this.shared);
    for (const { path, after } of changes.filter((change) => isSearched(change.path))) {
      this.changed.set(path, after && new CodeFile(path, decodeSource(after.content)));
    }
    this.resolvers = [this.shared.resolver];
    if ([...this.changed].some(([path, file]) => !file || !base.has(path) || path.endsWith('.json'))) {
      const files = new Map(base);
      for (const [path, file] of this.changed) {
        if (file) files.set(path, file);
        else files.delete(path);
      }
      this.resolvers.unshift(new ModuleResolver(files));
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
    return (this.changed.has(path) ? this.changed : this.base).get(path);
  }

  /** The files that hold a word and are in the same language as `like`. */
  filesWith(word: string, like: string): CodeFile[] {
    const { filesByWord } = this.shared;
    if (filesByWord.size > MOST_WORDS_KEPT) filesByWord.clear();
    const [sought, family] = [new SoughtName(word), familyOf(like)];
    const holdersAmong = (files: Iterable<CodeFile | undefined>): CodeFile[] => {
      const holders: CodeFile[] = [];
      for (const file of files) if (file?.holds(sought) && familyOf(file.path) === family) holders.push(file);
      return holders;
    };
    const key = `${family ?? ''} ${word}`;
    const inBase = filesByWord.get(key) ?? holdersAmong(this.base.values());
    filesByWord.set(key, inBase);
    return inBase.filter(({ path }) => !this.changed.has(path)).concat(holdersAmong(this.changed.values()));
  }

  /** Whether the candidate wrote any of these lines, going by their text. */
  isNew(path: string, line: number, endLine: number): boolean {
    const file = this.changed.get(path);
    return (
      file !== undefined &&
      !this.base.get(path)?.text.includes(file.text.slice(file.startOf(line), file.startOf(endLine + 1)))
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
