import { covers, type Focus } from '../../locate/focus';
import type { Location } from '../../locate/localization';
import { SYMLINK } from '../../patch/model';
import { ancestorsOf, safePath } from '../../patch/safe-path';
import { isFile, sameState, type FileChange, type Tree, type TreeEntry } from '../../patch/tree';
import { InputError } from '../../support/errors';
import { listOf } from '../../support/text';
import { holdsSecrets, isForbidden, isIgnored } from './access';
import { canHold, withText } from './file-text';
import { nearest } from './near-misses';
import { nameOf, readableText, type Project } from './project';
import { newSyntaxError } from './syntax-check';

/** One attempt's edits, laid over the project in memory. Every refusal is an `InputError` worded for the model. */
export class Draft implements Tree {
  private readonly edits: Map<string, FileChange>;

  constructor(
    readonly project: Project,
    private readonly focus: Focus,
    /** The candidate that is being refined. */
    private readonly inherited: readonly FileChange[] = [],
  ) {
    this.edits = new Map(inherited.map((change) => [change.path, change]));
  }

  /** Against the project, so with what was inherited. */
  get changes(): FileChange[] {
    return [...this.edits.values()].filter(({ before, after }) => !sameState(before, after));
  }

  get isEdited(): boolean {
    const { changes, inherited } = this;
    const isInherited = ({ path, after }: FileChange): boolean =>
      inherited.some((one) => one.path === path && sameState(one.after, after));
    return changes.length > 0 && (changes.length !== inherited.length || !changes.every(isInherited));
  }

  async read(paths: readonly string[]): Promise<ReadonlyMap<string, TreeEntry>> {
    const entries = new Map(await this.project.tree.read(paths));
    for (const { path, after } of this.edits.values()) {
      if (!after) entries.delete(path);
      else if (paths.includes(path)) entries.set(path, after);
      for (const folder of after ? ancestorsOf(path) : []) {
        if (paths.includes(folder)) entries.set(folder, { mode: 'directory' });
      }
    }
    return entries;
  }

  async paths(): Promise<string[]> {
    const all = new Set([...(await this.project.paths()), ...this.edits.keys()]);
    return [...all].filter((path) => !this.edits.has(path) || this.edits.get(path)?.after);
  }

  /** Of those of the files that a model may read. */
  async texts(paths: readonly string[]): Promise<Map<string, string>> {
    const entries = await this.read(paths);
    return new Map(
      paths.flatMap((path) => {
        const text = readableText(path, entries.get(path));
        return text === undefined ? [] : [[path, text]];
      }),
    );
  }

  /** The text of a file, or undefined where there is none and one may be made. */
  async open(path: string): Promise<string | undefined> {
    safePath(path);
    if (holdsSecrets(path)) throw new InputError(`${path} may hold secrets, so it cannot be read or written.`);
    const entries = await this.read([...ancestorsOf(path), path]);
    for (const [step, { mode }] of entries) {
      if (mode === SYMLINK) throw new InputError(`${step} is a symbolic link, and links are not followed.`);
      if (mode === 'submodule') throw new InputError(`${step} is another repository.`);
      if ((mode === 'directory') === (step === path))
        throw new InputError(`${step} is a ${step === path ? 'folder, not a file' : 'file, not a folder'}.`);
    }
    const text = readableText(path, entries.get(path));
    if (entries.has(path) && text === undefined) throw new InputError(`${path} is not a text file.`);
    if (text === undefined && (await isIgnored(this.project.repository, path)))
      throw new InputError(`${path} is ignored by git, so it cannot be read or written.`);
    return text;
  }

  async missing(path: string, advice = ''): Promise<InputError> {
    const baseName = (one: string): string => one.slice(one.lastIndexOf('/') + 1);
    const paths = await this.paths();
    const names = nearest(baseName(path), paths.map(baseName));
    const alike = names.flatMap((name) => paths.filter((one) => baseName(one) === name));
    return new InputError(
      `${path} does not exist.${alike.length ? ` Did you mean ${listOf(alike, 5)}?` : ''}${advice}`,
    );
  }

  /** Gives files new text, or deletes them. If one is refused, none is changed. */
  async write(texts: ReadonlyMap<string, string | undefined>): Promise<void> {
    const checked: FileChange[] = [];
    for (const [path, text] of texts) {
      const current = await this.open(path);
      await this.checkExclusions(path, current ?? '', text ?? '');
      const [original, entry] = [(await this.project.tree.read([path])).get(path), (await this.read([path])).get(path)];
      const [before, state] = [original, entry].map((one) => (isFile(one) ? one : undefined));
      const after =
        text === undefined ? undefined : { mode: state?.mode ?? '100644', content: withText(state?.content, text) };
      if (text !== undefined) {
        if (!canHold(state?.content, text))
          throw new InputError(`${path} is in an encoding that cannot hold all these characters. Use ASCII escapes.`);
        const error = await newSyntaxError(this.project.syntax, path, current ?? '', text);
        if (error) throw new InputError(`The edit was not made, as it would leave ${path} with ${error}`);
      }
      checked.push({ ...this.edits.get(path), path, before, after });
    }
    for (const change of checked) this.edits.set(change.path, change);
  }

  /** Moves a file with its bytes and its mode. */
  async rename(from: string, to: string): Promise<void> {
    const text = await this.open(from);
    if (text === undefined) throw await this.missing(from);
    if ((await this.open(to)) !== undefined) throw new InputError(`${to} exists.`);
    await this.checkExclusions(to, '', text);
    const [after, before] = [(await this.read([from])).get(from), (await this.project.tree.read([to])).get(to)];
    await this.write(new Map([[from, undefined]]));
    const movedFrom = before ? undefined : (this.edits.get(from)?.movedFrom ?? (this.edits.get(from)?.before && from));
    if (isFile(after)) this.edits.set(to, { path: to, before: isFile(before) ? before : undefined, after, movedFrom });
  }

  /** The place that the user has excluded, and that this edit changes. */
  async exclusionHitBy(path: string, before: string, after: string): Promise<string | undefined> {
    if (isForbidden(this.focus, { file: path })) return path;
    for (const place of this.focus.excluded.filter(({ file }) => file === path)) {
      const [then, now] = [await this.codeAt(place, before), await this.codeAt(place, after)];
      if (then === undefined || then !== now) return `${nameOf(place)} in ${path}`;
    }
    return undefined;
  }

  private async checkExclusions(path: string, before: string, after: string): Promise<void> {
    const place = await this.exclusionHitBy(path, before, after);
    if (place) throw new InputError(`The user has excluded ${place} from changes. Make the fix somewhere else.`);
  }

  private async codeAt(place: Location, text: string): Promise<string | undefined> {
    const lines = text.split('\n');
    return (await this.project.symbols(place.file, text))
      ?.filter((symbol) => covers(place, { ...symbol, file: place.file }))
      .flatMap(({ line, end_line }) => lines.slice(line - 1, end_line))
      .join('\n');
  }
}
