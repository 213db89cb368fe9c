import { mkdirSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { codeOf, InputError, LimitError, messageOf } from '../support/errors';
import { decodeSource } from '../support/text';
import { LARGEST_FILE_MB } from '../support/limits';
import { CommandError, Refusal } from './problems';
import { isPrivate, type Source } from './sources';

/** Where the model sees the repository, wherever it is. */
export const ROOT = '/repo';
const MOST_GIGABYTES = 2;
const NO_ROOM = ['ENOSPC', 'EDQUOT', 'EROFS'];

/** `path` is from the top of the repository, whose own is empty. */
export type Entry = { path: string } & (
  | { kind: 'folder'; children: Map<string, Entry> }
  | { kind: 'file'; size: number; unread?: string }
  | { kind: 'link'; target: string }
);
export type Folder = Extract<Entry, { kind: 'folder' }>;

/**
 * A copy of the text that a model may see, as UTF-8 with LF endings. Links, ignored files and .git are never in it,
 * so no flag and no path can reach them.
 */
export class Files {
  readonly top: Folder = { path: '', kind: 'folder', children: new Map() };
  private readonly entries = new Map<string, Entry>([['', this.top]]);
  private bytes = 0;

  constructor(private readonly copy: string) {}

  /** The first of a name stays. A name that this system cannot store is left out. */
  add(source: Source): void {
    if (this.entries.has(source.path) || posix.normalize(source.path) !== source.path) return;
    try {
      const parent = this.folderAt(posix.dirname(source.path));
      if (parent) this.enter(parent, this.store(source));
    } catch (error) {
      if (NO_ROOM.includes(codeOf(error) ?? '')) {
        throw new InputError(`The temporary folder has no room for a copy of the repository: ${messageOf(error)}`);
      }
      if (codeOf(error) === undefined) throw error;
    }
  }

  get paths(): string[] {
    return [...this.entries.values()].flatMap(({ kind, path }) => (kind === 'file' ? path : []));
  }

  at(path: string): Entry | undefined {
    return this.entries.get(path);
  }

  /** What a path that the model wrote leads to. */
  resolve(from: Folder, written: string): Entry {
    const entry = this.lookUp(from, written) ?? this.lookUp(from, written.replaceAll('\\', '/'));
    if (entry) return entry;
    throw new CommandError(`${written}: No such file or directory (ignored files are not shown)`);
  }

  /** The same, where the model wants to look inside. */
  open(from: Folder, written: string): Exclude<Entry, { kind: 'link' }> {
    const entry = this.resolve(from, written);
    if (entry.kind === 'link') throw new CommandError(`${written}: ${this.notFollowed(entry)}`);
    return entry;
  }

  async text(entry: Entry, name = entry.path): Promise<string> {
    if (entry.kind !== 'file') throw new CommandError(`${name}: Is a directory`);
    if (entry.unread) throw new CommandError(`${name}: Not shown, as it is ${entry.unread}`);
    return readFile(this.placeOf(entry), 'utf8');
  }

  placeOf({ path }: Pick<Entry, 'path'>): string {
    return join(this.copy, path);
  }

  /** Without the target where that could be a path of the user's. */
  targetOf({ path, target }: Extract<Entry, { kind: 'link' }>): string | undefined {
    return posix.isAbsolute(target) ? undefined : this.at(posix.join(posix.dirname(path), target))?.path;
  }

  private notFollowed(link: Extract<Entry, { kind: 'link' }>): string {
    const target = this.targetOf(link);
    if (target !== undefined) return `Symbolic links are not followed. Use ${posix.join(ROOT, target)}`;
    throw new Refusal(`${link.path} is a symbolic link out of the repository's files. Read only what \`ls\` shows.`);
  }

  private lookUp(from: Folder, written: string): Entry | undefined {
    const absolute = posix.resolve(ROOT, from.path, written);
    if (/^(~(\/|$)|[a-z]:[\\/]|\\\\)/i.test(written) || !`${absolute}/`.startsWith(`${ROOT}/`)) {
      throw new Refusal(`${written} is outside the repository. Use paths under ${ROOT}.`);
    }
    const path = absolute.slice(ROOT.length + 1);
    // With backslashes, the second look decides.
    if (!path.includes('\\') && isPrivate(path))
      throw new Refusal(`${written} is private. Read the source files instead.`);
    const entry = written === '' ? undefined : this.at(path);
    for (let end = path.indexOf('/'); !entry && end !== -1; end = path.indexOf('/', end + 1)) {
      const above = this.at(path.slice(0, end));
      if (above?.kind === 'link') throw new CommandError(`${above.path}: ${this.notFollowed(above)}`);
      if (!above) break;
    }
    return entry;
  }

  private folderAt(path: string): Folder | undefined {
    if (path === '.') return this.top;
    this.add({ path, kind: 'folder' });
    const entry = this.at(path);
    return entry?.kind === 'folder' ? entry : undefined;
  }

  private enter(parent: Folder, entry: Entry): void {
    parent.children.set(posix.basename(entry.path), entry);
    this.entries.set(entry.path, entry);
  }

  private store(source: Source): Entry {
    if (source.kind === 'link') return source;
    const { path } = source;
    if (source.kind === 'folder') {
      mkdirSync(this.placeOf(source), { recursive: true });
      return { path, kind: 'folder', children: new Map() };
    }
    const text = source.content && decodeSource(source.content);
    const lacking = `unreadable or over ${LARGEST_FILE_MB} MB`;
    const unread = text === undefined ? lacking : text.includes('\0') ? 'binary' : undefined;
    const bytes = Buffer.from(unread ? '' : (text ?? ''));
    this.bytes += bytes.length;
    if (this.bytes > MOST_GIGABYTES * 2 ** 30) {
      throw new LimitError(`The repository has more text than the terminal's limit of ${MOST_GIGABYTES} GB.`);
    }
    writeFileSync(this.placeOf(source), bytes, { flag: 'wx' });
    return { path, kind: 'file', size: unread ? source.size : bytes.length, unread };
  }
}

export function childrenOf(entry: Entry): [name: string, entry: Entry][] {
  return entry.kind === 'folder' ? [...entry.children].sort(([first], [second]) => (first < second ? -1 : 1)) : [];
}

/** A child's path as a command shows it. */
export function below(shown: string, name: string): string {
  return shown.endsWith('/') ? shown + name : `${shown}/${name}`;
}
