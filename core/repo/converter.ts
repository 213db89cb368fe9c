import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { InputError } from '../support/errors';
import { withScratchFolder } from '../support/scratch';
import { decodeExactly, listOf, readable } from '../support/text';
import { attributesLine, quoted, type Attributes, type AttributesByPath } from './attributes';
import { readBlobs } from './blobs';
import { askGit, git, GitError, locationOf, nulTerminated, splitOnNul, type GitOptions } from './git';
import { gitForUser, isUntrusted } from './user-git';
import { diskPath } from './working-tree';

export type Contents = ReadonlyMap<string, Buffer>;

const SETTINGS = String.raw`^(filter\..*\..*|hook\..*\..*|core\.(autocrlf|eol)|extensions\.objectformat)$`;
const STEPS = ['clean', 'smudge', 'process'];
// Git ignores a longer line of attributes.
const LONGEST_LINE = 2047;

const isOn = (value: string | undefined): boolean => /^(true|yes|on|1)$/i.test(value ?? '');

/**
 * Turns files from the form that git stores into the form on disk and back, with one repository's settings. Git does
 * the work in a scratch repository, where the caller's attributes are the only ones. Filters run in the user's own
 * checkout, so that a relative command or an .lfsconfig is never a candidate's.
 */
export class Converter {
  private constructor(
    private readonly root: string,
    private readonly settings: ReadonlyMap<string, string>,
    private readonly runsFilters: boolean,
  ) {}

  /** `isUsers` is false for a repository whose configuration the user may not have written, such as another clone. */
  static async of({ root, isPlanted }: { root: string; isPlanted: boolean }, isUsers = true): Promise<Converter> {
    const entries = splitOnNul(await askGit(root, ['config', '-z', '--get-regexp', SETTINGS])).map((entry) => {
      const [key = '', ...lines] = entry.split('\n');
      return [key, lines.length > 0 ? lines.join('\n') : 'true'] as const;
    });
    return new Converter(root, new Map(entries), isUsers && !isPlanted && !isUntrusted());
  }

  /** Settings that turn off each filter and configured hook by name, as git has no switch for all of them. */
  withoutPrograms(): Record<string, string> {
    const config: Record<string, string> = { 'core.splitIndex': 'false', 'core.safecrlf': 'false' };
    for (const key of this.settings.keys()) {
      const section = key.slice(0, key.lastIndexOf('.'));
      if (key.startsWith('hook.')) config[`${section}.enabled`] = 'false';
      if (!key.startsWith('filter.')) continue;
      for (const step of STEPS) config[`${section}.${step}`] = '';
      config[`${section}.required`] = 'false';
    }
    return config;
  }

  get hasFilters(): boolean {
    return [...this.settings.keys()].some((key) => key.startsWith('filter.'));
  }

  /** Git passes over a filter that no setting defines. */
  filterOf({ filter }: Attributes = {}): string | undefined {
    const isDefined = (name: string): boolean =>
      STEPS.some((step) => this.settings.get(`filter.${name}.${step}`)) ||
      isOn(this.settings.get(`filter.${name}.required`));
    return filter !== undefined && isDefined(filter) ? filter : undefined;
  }

  canRun(attributes: Attributes | undefined): boolean {
    return this.runsFilters && this.filterOf(attributes) !== undefined;
  }

  /** Whether more than line endings may differ between the two forms. */
  rewrites(attributes: Attributes = {}): boolean {
    const encoding = attributes['working-tree-encoding'] ?? 'unset';
    return !!this.filterOf(attributes) || attributes.ident === 'set' || !/^(unset|utf-?8|)$/i.test(encoding);
  }

  changesOnCheckout(attributes: Attributes = {}): boolean {
    if (this.rewrites(attributes)) return true;
    const { eol, text = attributes.crlf } = attributes;
    if (text === 'unset' || eol === 'lf') return false;
    const autocrlf = this.settings.get('core.autocrlf');
    if (eol === 'crlf' || isOn(autocrlf)) return true;
    const ending = this.settings.get('core.eol') ?? 'native';
    return text !== undefined && (ending === 'crlf' || (ending === 'native' && process.platform === 'win32'));
  }

  /** What a checkout writes for these blobs. */
  smudge(files: Contents, attributes: AttributesByPath): Promise<Contents> {
    const paths = [...files.keys()].filter((path) => this.changesOnCheckout(attributes.get(path)));
    return this.convert(files, paths, attributes, 'smudge', async (top, options) => {
      for (const [index, path] of paths.entries()) await writeFile(join(top, `${index}`), files.get(path) ?? '');
      const input = paths.map((_, index) => `${index}\n`).join('');
      const ids = linesOf(await git(top, ['hash-object', '-w', '--no-filters', '--stdin-paths'], { input }));
      const rows = paths.map((path, index) => `100644 ${ids[index] ?? ''}\t${path}`);
      await git(top, ['update-index', '-z', '--index-info'], { input: nulTerminated(rows) });
      const listing = await gitForUser(top, ['checkout-index', '--temp', '--all', '-z'], options);
      const written = new Map<string, Buffer>();
      for (const row of splitOnNul(decodeExactly(listing))) {
        const tab = row.indexOf('\t');
        written.set(row.slice(tab + 1), await readFile(join(top, row.slice(0, tab))));
      }
      return paths.map((path) => written.get(path));
    });
  }

  /** What `git add` stores for these files. `earlier` has the blobs that they replace. */
  clean(files: Contents, given: AttributesByPath, earlier?: Contents): Promise<Contents> {
    const attributes = new Map<string, Attributes>();
    for (const [path, content] of files) {
      const own = given.get(path) ?? {};
      const { eol, text = own.crlf } = own;
      const isGuessed = text === 'auto' || (text === undefined && eol === undefined);
      // Where git has to guess what is text, it leaves alone a file that was committed with CRLF.
      const keepsEndings = isGuessed && earlier?.get(path)?.includes('\r\n');
      const mayNormalise = (text ?? eol ?? this.settings.get('core.autocrlf')) && text !== 'unset' && !keepsEndings;
      if (this.rewrites(own) || (mayNormalise && content.includes('\r\n')))
        attributes.set(path, keepsEndings ? { ...own, text: 'unset', eol: undefined } : own);
    }
    const paths = [...attributes.keys()];
    return this.convert(files, paths, attributes, 'clean', async (top, options) => {
      for (const path of paths) {
        await mkdir(diskPath(top, posix.dirname(path)), { recursive: true });
        await writeFile(diskPath(top, path), files.get(path) ?? '');
      }
      const input = paths.map((path) => `${quoted(path)}\n`).join('');
      const ids = await gitForUser(top, ['hash-object', '-w', '--stdin-paths'], { ...options, input });
      return readBlobs(top, linesOf(ids));
    });
  }

  private async convert(
    files: Contents,
    paths: readonly string[],
    attributes: AttributesByPath,
    step: 'clean' | 'smudge',
    work: (top: string, options: GitOptions) => Promise<(Buffer | undefined)[]>,
  ): Promise<Contents> {
    if (paths.length === 0) return files;
    const filtered = paths.filter((path) => this.filterOf(attributes.get(path)));
    if (filtered.length > 0 && !this.runsFilters) throw filterRefused(filtered);
    const failure = (why: string): InputError =>
      new InputError(`git could not convert ${listOf(paths.map(readable), 5)} as .gitattributes asks: ${why}`);
    const lines = paths.map((path) =>
      attributesLine(path, { ...attributes.get(path), filter: this.filterOf(attributes.get(path)) }),
    );
    if (lines.some((line) => line.length > LONGEST_LINE)) throw failure('a path is too long');

    return withScratchFolder(async (top) => {
      const format = this.settings.get('extensions.objectformat') ?? 'sha1';
      await git(top, ['init', '--quiet', '--template=', `--object-format=${format}`]);
      await mkdir(join(top, '.git', 'info'));
      await writeFile(join(top, '.git', 'info', 'attributes'), lines.join(''));
      const { prelude, env } = this.backInCheckout();
      const config: Record<string, string> = { 'core.safecrlf': 'false' };
      for (const [key, value] of this.settings) {
        const [, filter = '', name = ''] = /^(filter\..*)\.(\w+)$/s.exec(key) ?? [];
        if (filter || key.startsWith('core.')) config[key] = value && STEPS.includes(name) ? prelude + value : value;
      }
      // Git would store the plain text where an optional filter fails.
      for (const name of step === 'clean' ? filtered.map((path) => attributes.get(path)?.filter ?? '') : [])
        if (config[`filter.${name}.clean`] ?? config[`filter.${name}.process`])
          config[`filter.${name}.required`] = 'true';

      const results = await work(top, { config, env }).catch((error: unknown) => {
        if (!(error instanceof GitError)) throw error;
        throw failure(error.message.replaceAll(prelude, '').replace(/^git [\w-]+: /, ''));
      });
      const converted = new Map(files);
      for (const [index, path] of paths.entries()) {
        const content = results[index];
        if (!content) throw failure(`it gave nothing for ${readable(path)}`);
        converted.set(path, content);
      }
      return converted;
    });
  }

  /** Shell text that gives a filter the folder and settings that the user's own git would. */
  private backInCheckout(): { prelude: string; env: Record<string, string> } {
    const gitDirectory = locationOf(this.root)?.GIT_DIR;
    const prelude = [
      'cd "$PATCHJURY_ROOT" || exit',
      'unset GIT_DIR GIT_WORK_TREE GIT_ALLOW_PROTOCOL GIT_LITERAL_PATHSPECS GIT_NO_LAZY_FETCH',
      `export GIT_CONFIG_COUNT=${Number(process.env.GIT_CONFIG_COUNT) || 0}`,
      ...(gitDirectory ? ['export GIT_DIR="$PATCHJURY_GIT_DIR" GIT_WORK_TREE="$PATCHJURY_ROOT"'] : []),
      '',
    ].join('; ');
    return {
      prelude,
      env: { PATCHJURY_ROOT: this.root, PATCHJURY_GIT_DIR: gitDirectory ?? '', GIT_TERMINAL_PROMPT: '0' },
    };
  }
}

export function filterRefused(paths: readonly string[]): InputError {
  const why = isUntrusted()
    ? 'and no filter runs in a workspace that is not trusted'
    : 'which your own checkout does not ask for there. Commit the file in the candidate, or first set up that filter yourself';
  return new InputError(`${listOf(paths.map(readable), 5)} would have to go through a git filter, ${why}`);
}

function linesOf(output: Buffer): string[] {
  return output.toString().split('\n').slice(0, -1);
}
