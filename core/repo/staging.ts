import { copyFile, stat, utimes } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { SUBMODULE } from '../patch/model';
import { unlessMissing } from '../support/errors';
import { decodeExactly } from '../support/text';
import { attributesOnDisk, type Attributes } from './attributes';
import { contentsOf } from './checkout-form';
import { Converter, filterRefused, type Contents } from './converter';
import { askGit, git, nulTerminated, splitOnNul, type GitOptions } from './git';
import { newOnDisk, setupAmong, type LeftOut } from './left-out';
import type { Repository } from './repository';

export interface StagingRequest {
  /** The user's own checkout, whose settings and attributes alone choose the filters that run. */
  owner: Repository | undefined;
  head: string | undefined;
  /** Untracked files to pass over without a note. */
  skips: (path: string) => boolean;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

/** A foreign filter is one that may not run: the user's checkout does not ask for it there, or is not trusted. */
type Filtered = Map<string, Attributes & { isForeign?: true }>;

interface Difference {
  status: string;
  mode: string;
  /** The blob in HEAD. */
  oldId?: string;
}

/** `git add -A` without the setup files, in a copy of a working tree's index. */
export class Staging {
  private constructor(
    private readonly worktree: Repository,
    private readonly request: StagingRequest,
    private readonly own: Converter,
    private readonly users: Converter | undefined,
    private readonly untracked: readonly string[],
    readonly options: GitOptions,
  ) {}

  static async open(worktree: Repository, scratch: string, request: StagingRequest): Promise<Staging> {
    const { root } = worktree;
    const { owner, signal } = request;
    const isOwner = owner?.root === root;
    const [own, users, index, others] = await Promise.all([
      Converter.of(worktree, isOwner),
      owner && !isOwner ? Converter.of(owner) : undefined,
      askGit(root, ['rev-parse', '--git-path', 'index']),
      git(root, ['ls-files', '-z', '--others', '--exclude-standard'], { signal }),
    ]);
    const env = { ...request.env, GIT_INDEX_FILE: join(scratch, 'index') };
    await copyIndex(resolve(root, index ?? 'index'), env.GIT_INDEX_FILE);
    const options = { env, config: own.withoutPrograms(), signal };
    return new Staging(worktree, request, own, isOwner ? own : users, splitOnNul(decodeExactly(others)), options);
  }

  async run(args: readonly string[], input?: Buffer): Promise<string> {
    return decodeExactly(await git(this.worktree.root, args, { ...this.options, input })).replace(/\n$/, '');
  }

  /** Untracked folders that are repositories or worktrees of their own. */
  get nestedRepositories(): string[] {
    return this.untracked.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1));
  }

  async addDisk(): Promise<LeftOut> {
    const { head, skips } = this.request;
    const untracked = this.untracked.filter((path) => !path.endsWith('/') && !skips(path));
    const differences = await this.differences();
    const withStatus = (status: RegExp): string[] =>
      [...differences].filter(([, one]) => status.test(one.status) && one.mode !== SUBMODULE).map(([path]) => path);
    const [added, gone] = [withStatus(/A/), withStatus(/D/)];
    const present = [...withStatus(/[^D]/), ...untracked];

    const filtered = await this.filteredAmong(present);
    // What an agent has staged with `git add -A` is no more its change than what it has left untracked.
    const fresh = newOnDisk(this.worktree.root, head, [...added, ...untracked]);
    const leftOut = await setupAmong(fresh, (path) => filtered.get(path)?.filter !== 'lfs');
    const taken = present.filter((path) => !leftOut.has(path));

    await this.update(['--force-remove'], [...gone, ...added.filter((path) => leftOut.has(path))]);
    const files = contentsOf(await this.worktree.workingTree().read(taken.filter((path) => filtered.has(path))));
    await this.update(
      ['--add', '--remove', '--replace'],
      taken.filter((path) => !files.has(path)),
    );
    if (files.size > 0) await this.addFiltered(files, filtered, differences);
    return leftOut;
  }

  /** Stages text that is not on disk, as if it were. */
  async addContent(path: string, content: Buffer): Promise<void> {
    const mode = /^\d{6}/.exec(await this.run(['ls-files', '--stage', '--', path]))?.[0] ?? '100644';
    const filtered = await this.filteredAmong([path]);
    const cleaned = filtered.size > 0 ? await this.own.clean(new Map([[path, content]]), filtered) : undefined;
    const conversion = cleaned ? '--no-filters' : `--path=${path}`;
    const id = await this.run(['hash-object', '-w', '--stdin', conversion], cleaned?.get(path) ?? content);
    await this.run(['update-index', '--add', '--replace', '--cacheinfo', mode, id, path]);
  }

  /** Tracked files that differ from HEAD, or whose times say that they may. */
  private async differences(): Promise<Map<string, Difference>> {
    const base = this.request.head ?? (await this.run(['hash-object', '-t', 'tree', '--stdin'], Buffer.alloc(0)));
    const flags = ['--raw', '-z', '--no-abbrev', '--no-renames', '--ignore-submodules'];
    // A file that was staged and then deleted shows only in the second.
    const outputs = await Promise.all([this.run(['diff-index', ...flags, base]), this.run(['diff-files', ...flags])]);
    const differences = new Map<string, Difference>();
    for (const fields of outputs.toReversed().map(splitOnNul)) {
      for (let at = 0; at < fields.length; at += 2) {
        const [, mode = '', oldId, , status = ''] = fields[at]?.split(' ') ?? [];
        differences.set(fields[at + 1] ?? '', { status, mode, oldId });
      }
    }
    return differences;
  }

  /** The attributes of the files that either checkout would filter. The user's filter wins where there is one. */
  private async filteredAmong(paths: readonly string[]): Promise<Filtered> {
    const { own, users, worktree } = this;
    const { owner } = this.request;
    const filtered: Filtered = new Map();
    if (!own.hasFilters && !users?.hasFilters) return filtered;
    const reading = attributesOnDisk(worktree.root, paths);
    const [theirs, mine] = await Promise.all([
      reading,
      owner && users !== own ? attributesOnDisk(owner.root, paths) : reading,
    ]);
    for (const path of paths) {
      const [attributes, filter] = [theirs.get(path), users?.filterOf(mine.get(path))];
      const wanted = own.filterOf(attributes) ?? users?.filterOf(attributes);
      if (users?.canRun({ filter }) && (wanted ?? filter) === filter) filtered.set(path, { ...attributes, filter });
      else if (wanted ?? filter) filtered.set(path, { ...attributes, isForeign: true });
    }
    return filtered;
  }

  private async addFiltered(
    files: Contents,
    attributes: Filtered,
    differences: ReadonlyMap<string, Difference>,
  ): Promise<void> {
    const { head } = this.request;
    const [refused, runnable]: [string[], Map<string, Buffer>] = [[], new Map<string, Buffer>()];
    for (const [path, content] of files) {
      if (!attributes.get(path)?.isForeign) runnable.set(path, content);
      else if ((await this.run(['hash-object', '--stdin'], content)) !== differences.get(path)?.oldId)
        refused.push(path);
    }
    if (refused.length > 0) throw filterRefused(refused);
    if (!this.users) return;

    const committed = head ? contentsOf(await this.worktree.treeAt(head).read([...runnable.keys()])) : undefined;
    const cleaned = new Map(await this.users.clean(runnable, attributes, committed));
    // A filter that encrypts with a fresh salt gives other bytes for a file that nobody has edited.
    const doubted = new Map(
      [...(committed ?? [])].filter(
        ([path, blob]) => attributes.get(path)?.filter !== 'lfs' && !cleaned.get(path)?.equals(blob),
      ),
    );
    const original = await this.users.smudge(doubted, attributes).catch(() => undefined);
    for (const [path, blob] of doubted)
      if (original?.get(path)?.equals(files.get(path) ?? blob)) cleaned.set(path, blob);

    const rows: string[] = [];
    for (const [path, content] of cleaned) {
      const { mode: tracked = '' } = differences.get(path) ?? {};
      const mode = tracked.startsWith('100')
        ? tracked
        : ((await this.worktree.workingTree().read([path])).get(path)?.mode ?? '');
      rows.push(`${mode} ${await this.run(['hash-object', '-w', '--stdin', '--no-filters'], content)}\t${path}`);
    }
    if (rows.length > 0) await this.run(['update-index', '-z', '--index-info'], nulTerminated(rows));
  }

  private async update(flags: string[], paths: readonly string[]): Promise<void> {
    if (paths.length > 0) await this.run(['update-index', ...flags, '-z', '--stdin'], nulTerminated(paths));
  }
}

/** Git rereads a file changed in the same instant as the index. The copy must keep that instant, or edits go unseen. */
async function copyIndex(from: string, to: string): Promise<void> {
  const stats = await unlessMissing(stat(from));
  if (!stats) return;
  await copyFile(from, to);
  await utimes(to, stats.atime, Math.floor(stats.mtimeMs / 1000));
}
