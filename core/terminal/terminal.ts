import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Control } from '../support/progress';
import { plural } from '../support/text';
import { linesOf } from './command';
import { Files, ROOT, type Folder } from './files';
import { Pipe, PIPE_CHARACTERS } from './pipe';
import { CommandError, PipeFull, Refusal } from './problems';
import { prepareRipgrep } from './ripgrep';
import { makeScratch, type Scratch } from './scratch';
import { Shell } from './shell';
import { isPrivate, sourcesOf, type Source } from './sources';

export { COMMAND_NAMES } from './commands';
export { ROOT } from './files';

const DEFAULTS = { mostCharacters: 12_000, seconds: 20 };
const LONGEST_LINE = 400;
const YIELD_EVERY_MS = 50;

export interface TerminalOptions {
  /** The revision to show. By default the working tree, or HEAD of a bare repository. */
  base?: string;
  /** Text to show in place of the disk's, by path. An ignored file stays unread. */
  unsaved?: ReadonlyMap<string, string>;
  /** More files, by their path under the root. They hide the repository's of the same name. */
  extras?: ReadonlyMap<string, string>;
  /** Of one command line's output. */
  mostCharacters?: number;
  /** For one command line. */
  seconds?: number;
}

/** A read-only terminal on a repository, for a model. No shell is behind it. */
export class Terminal {
  private readonly place: { folder: Folder };

  private constructor(
    private readonly files: Files,
    private readonly scratch: Scratch,
    private readonly options: TerminalOptions,
  ) {
    this.place = { folder: files.top };
  }

  /** On the repository that holds a folder, or on the folder if it is in none. `close` it afterwards. */
  static async open(folder: string, options: TerminalOptions = {}, control: Control = {}): Promise<Terminal> {
    await prepareRipgrep();
    const scratch = await makeScratch();
    try {
      return new Terminal(await copyOf(folder, scratch, options, control), scratch, options);
    } catch (error) {
      await scratch.remove();
      throw error;
    }
  }

  /** Another on the same files, with its own current folder. It ends when this one is closed. */
  beside(options: Pick<TerminalOptions, 'mostCharacters' | 'seconds'>): Terminal {
    return new Terminal(this.files, this.scratch, options);
  }

  /** Every file, from the top of the repository. */
  get paths(): string[] {
    return this.files.paths;
  }

  /** A file's text as the model sees it. Undefined if it has none. */
  async read(path: string): Promise<string | undefined> {
    const entry = this.files.at(path);
    return entry?.kind === 'file' && !entry.unread ? this.files.text(entry) : undefined;
  }

  /** What the model is shown, refusals and errors included. Only a cancel, or a broken installation, throws. */
  async run(line: string, { signal: cancel }: Control = {}): Promise<string> {
    const { seconds = DEFAULTS.seconds, mostCharacters = DEFAULTS.mostCharacters } = this.options;
    const [deadline, timeout] = [performance.now() + seconds * 1000, AbortSignal.timeout(seconds * 1000)];
    const tooSlow = new Refusal(`It took more than ${plural(seconds, 'second')}. Search fewer files, or simplify it.`);
    const shell = new Shell(this.files, cancel ? AbortSignal.any([cancel, timeout]) : timeout, () => {
      cancel?.throwIfAborted();
      if (performance.now() > deadline) throw tooSlow;
    });
    const [screen, notes] = [new Pipe(), new Array<string>()];
    try {
      const status = await shell.run(line, this.place, screen.write);
      if (status !== 0) notes.push(`[exit status ${status}]`);
    } catch (thrown) {
      cancel?.throwIfAborted();
      const error = timeout.aborted ? tooSlow : thrown;
      if (error instanceof Refusal) notes.push(`Refused: ${clipped(error.message)}`);
      else if (error instanceof CommandError) notes.push(clipped(error.message));
      else if (!(error instanceof PipeFull)) throw error;
    }
    if (shell.overflowed) notes.push(`[A command was stopped after ${PIPE_CHARACTERS / 2 ** 20} MB of output.]`);
    if (this.place.folder.path) notes.push(`[in ${ROOT}/${this.place.folder.path}]`);
    const shown = [...fitted(linesOf(screen.text), mostCharacters), ...notes].join('\n');
    return shown.toWellFormed() || '[no output]';
  }

  close(): Promise<void> {
    return this.scratch.remove();
  }
}

async function copyOf(folder: string, scratch: Scratch, options: TerminalOptions, control: Control): Promise<Files> {
  const { base, unsaved, extras = [] } = options;
  const files = new Files(scratch.folder);
  const fileOf = (path: string, text: string): Source => ({ path, kind: 'file', size: 0, content: Buffer.from(text) });
  for (const [path, text] of extras) if (!isPrivate(path)) files.add(fileOf(path, text));
  control.onProgress?.('Copying the files for the terminal');
  let yielded = performance.now();
  for await (const source of sourcesOf(folder, base, control)) {
    const edited = base === undefined ? unsaved?.get(source.path) : undefined;
    files.add(edited === undefined ? source : fileOf(source.path, edited));
    if (performance.now() - yielded < YIELD_EVERY_MS) continue;
    await nextTurn();
    control.signal?.throwIfAborted();
    yielded = performance.now();
  }
  return files;
}

function clipped(line: string): string {
  if (line.length <= LONGEST_LINE) return line;
  return `${line.slice(0, LONGEST_LINE)} [${line.length - LONGEST_LINE} more characters]`;
}

function fitted(lines: readonly string[], mostCharacters: number): string[] {
  const shown: string[] = [];
  let room = mostCharacters;
  for (const line of lines) {
    room -= clipped(line).length + 1;
    if (room < 0) return [...shown, `[${plural(lines.length - shown.length, 'more line')} not shown. Ask for less.]`];
    shown.push(clipped(line));
  }
  return shown;
}
