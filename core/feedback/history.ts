import { readBlobs } from '../repo/blobs';
import { askGit, git, splitOnNul } from '../repo/git';
import { decodeExactly } from '../support/text';

export interface Tips {
  /** The full name of the branch that is checked out. */
  current?: string;
  /** By full name. */
  commits: Map<string, string>;
}

/** Some files as one commit has them, followed through renames. */
export interface Version {
  commit: string;
  /** In milliseconds. */
  time: number;
  contents: (Buffer | undefined)[];
}

interface Chain {
  /** First parents, newest first. */
  commits: { commit: string; time: number }[];
  positions: Map<string, number>;
}

/** By the old path. A blob is absent where there is no file. */
type Changes = Map<string, { path: string; before?: string; after?: string }>;

export async function tipsOf(root: string): Promise<Tips> {
  const format = '--format=%(objectname)%00%(refname)%00%(HEAD)';
  const listing = await askGit(root, ['for-each-ref', format, 'refs/heads', 'refs/remotes/origin/HEAD']);
  const rows = (listing ? listing.split('\n') : []).map((row) => row.split('\0'));
  return {
    current: rows.find(([, , mark]) => mark === '*')?.[1],
    commits: new Map(rows.map(([commit = '', name = '']) => [name, commit])),
  };
}

/** Reads what commits did to files. It keeps what it has read, as many decisions share one history. */
export class History {
  private readonly chains = new Map<string, Chain>();
  private readonly listings = new Map<string, Map<string, string>>();
  private readonly changes = new Map<string, Changes>();

  constructor(private readonly root: string) {}

  /** The files where the line of `tip` left `from`, and after each later commit that changed one of them. */
  async versions(paths: readonly string[], from: { commit?: string; time: string }, tip: string): Promise<Version[]> {
    const chain = await this.chain(tip);
    const line = chain.commits.slice(0, (await this.countAfter(chain, from, tip)) + 1).reverse();
    await this.readChanges(line.map(({ commit }) => commit));

    const names = [...paths];
    const steps = line.map((step) => ({ ...step, changed: new Map<number, string | undefined>() }));
    const first = new Map<number, string | undefined>();
    for (const { commit, changed } of steps.slice(1)) {
      for (const [index, name] of names.entries()) {
        const change = this.changes.get(commit)?.get(name);
        if (!change) continue;
        if (!first.has(index)) first.set(index, change.before);
        names[index] = change.path;
        changed.set(index, change.after);
      }
    }
    const listing = first.size < paths.length ? await this.listing(tip) : undefined;
    let blobs = paths.map((path, index) => (first.has(index) ? first.get(index) : listing?.get(path)));
    const versions = steps
      .filter(({ changed }, index) => index === 0 || changed.size > 0)
      .map(({ commit, time, changed }) => {
        blobs = blobs.map((blob, index) => (changed.has(index) ? changed.get(index) : blob));
        return { commit, time, blobs };
      });
    const ids = [...new Set(versions.flatMap((version) => version.blobs))].filter((id) => id !== undefined);
    const contents = await readBlobs(this.root, ids);
    const byId = new Map<string | undefined, Buffer | undefined>(ids.map((id, index) => [id, contents[index]]));
    return versions.map(({ commit, time, blobs }) => ({ commit, time, contents: blobs.map((id) => byId.get(id)) }));
  }

  private async countAfter(chain: Chain, from: { commit?: string; time: string }, tip: string): Promise<number> {
    const { commit = '' } = from;
    const position = chain.positions.get(commit);
    if (position !== undefined) return position;
    const args = ['rev-list', '--first-parent', '--count', tip, `^${commit}`, '--'];
    const count = /^[0-9a-f]+$/.test(commit) ? await askGit(this.root, args) : undefined;
    // A commit that was rebased away is pruned in the end, and then only the time is left.
    return count ? Number(count) : chain.commits.filter(({ time }) => time >= Date.parse(from.time) - 1000).length;
  }

  private async chain(tip: string): Promise<Chain> {
    let chain = this.chains.get(tip);
    if (!chain) {
      const rows = (await git(this.root, ['rev-list', '--first-parent', '--timestamp', tip, '--'])).toString();
      const commits = [...rows.matchAll(/^(\d+) (\w+)$/gm)].map(([, time, commit = '']) => ({
        commit,
        time: Number(time) * 1000,
      }));
      chain = { commits, positions: new Map(commits.map(({ commit }, index) => [commit, index])) };
      this.chains.set(tip, chain);
    }
    return chain;
  }

  private async listing(tip: string): Promise<Map<string, string>> {
    let listing = this.listings.get(tip);
    if (!listing) {
      listing = new Map();
      for (const row of splitOnNul(decodeExactly(await git(this.root, ['ls-tree', '-r', '-z', '--full-tree', tip])))) {
        const [, id, path] = /^\d+ blob (\w+)\t(.*)$/s.exec(row) ?? [];
        if (id && path) listing.set(path, id);
      }
      this.listings.set(tip, listing);
    }
    return listing;
  }

  /** `line` is oldest first. A merge is compared with its first parent, so it reads like a squash. */
  private async readChanges(line: readonly string[]): Promise<void> {
    const unread = line.flatMap((commit, index) =>
      index === 0 || this.changes.has(commit) ? [] : `${commit} ${line[index - 1] ?? ''}\n`,
    );
    if (unread.length === 0) return;
    const args = ['diff-tree', '--stdin', '--always', '-r', '-z', '-M', '--raw', '--no-abbrev'];
    const fields = splitOnNul(decodeExactly(await git(this.root, args, { input: unread.join('') }))).values();
    const blob = (id = ''): string | undefined => (/^0*$/.test(id) ? undefined : id);
    let changes: Changes = new Map();
    for (const field of fields) {
      if (!field.startsWith(':')) {
        changes = new Map();
        this.changes.set(field, changes);
        continue;
      }
      const [, , before, after, status = ''] = field.split(' ');
      const oldPath = fields.next().value ?? '';
      const path = status.startsWith('R') ? (fields.next().value ?? '') : oldPath;
      changes.set(oldPath, { path, before: blob(before), after: blob(after) });
      if (path !== oldPath) changes.set(path, { path, after: blob(after) });
    }
  }
}
