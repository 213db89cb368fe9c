import { git } from '../../repo/git';
import type { Control } from '../../support/progress';
import { detached, excerpt } from '../../support/text';
import { documentOf, type Document } from './document';
import { recordOfText, textOfRecord, type PackStore } from '../../repo/pack-store';

const MOST_COMMITS = 4000;
/** A commit that changes more says little about any one file. */
const MOST_PATHS = 24;
const MESSAGE_READ = 800;

export interface Commit {
  id: string;
  /** The terms of its message. */
  document: Document;
  subject: string;
  paths: string[];
}

/** The latest commits that lead to a base, newest first. Nothing after the base is ever read. */
export class History {
  private latest?: { base: string; commits: Commit[] };

  constructor(
    private readonly root: string,
    private readonly store: PackStore,
  ) {}

  get keys(): string[] {
    return this.latest?.commits.flatMap(({ id }) => [`m${id}`, `p${id}`]) ?? [];
  }

  async upTo(base: string, control: Control): Promise<Commit[]> {
    if (this.latest?.base === base) return this.latest.commits;
    const listing = await git(this.root, ['rev-list', '--no-merges', `--max-count=${MOST_COMMITS}`, base], control);
    const ids = listing.toString().split('\n').slice(0, -1);
    const known = new Map(this.latest?.commits.map((commit) => [commit.id, commit]));
    await this.index(
      ids.filter((id) => !known.has(id) && !this.stored(id, known)),
      control,
    );
    const commits = ids.flatMap((id) => known.get(id) ?? this.stored(id, known) ?? []);
    this.latest = { base, commits };
    return commits;
  }

  private stored(id: string, known: Map<string, Commit>): Commit | undefined {
    const [document, lines] = [this.store.get(`m${id}`), this.store.get(`p${id}`)];
    if (!document || !lines) return undefined;
    const [subject = '', ...paths] = textOfRecord(lines).split('\0');
    // Copies, as the commit outlives the listing and the pack that they are cut from.
    const commit = { id: detached(id), document: document.slice(), subject, paths };
    known.set(id, commit);
    return commit;
  }

  private async index(ids: readonly string[], { signal }: Control): Promise<void> {
    if (ids.length === 0) return;
    const args = [
      'diff-tree',
      '--stdin',
      '--always',
      '-r',
      '-z',
      '--name-only',
      '--no-renames',
      '--format=%x00%H%x00%B',
    ];
    const output = await git(this.root, args, { input: `${ids.join('\n')}\n`, signal });
    // Each commit is an empty field, its id, its message and its paths.
    for (const entry of `\0${output.toString()}`.split(/\0\0(?=[0-9a-f]{40,64}\0)/).slice(1)) {
      const [id = '', message = '', ...rest] = entry.split('\0');
      const paths = rest.map((path) => path.replace(/^\n/, '')).filter(Boolean);
      const prose = message.slice(0, MESSAGE_READ).replace(/^[\w-]+-by:.*|https?:\S+/gim, '');
      const subject = excerpt(message.split('\n', 1)[0] ?? '');
      this.store.put(`m${id}`, documentOf(Buffer.from(prose), 'text'));
      this.store.put(`p${id}`, recordOfText([subject, ...(paths.length > MOST_PATHS ? [] : paths)].join('\0')));
    }
  }
}
