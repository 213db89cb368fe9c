import { lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { askGit } from '../../repo/git';
import { listWorktree } from '../../repo/listing';
import type { Control } from '../../support/progress';
import { TreeWatch } from './tree-watch';

export interface Listing {
  paths: Promise<string[]>;
  /** If given, no other file has been written since the last listing. */
  changed?: ReadonlySet<string>;
}

/** Lists a working tree. From the second time on it watches, and asks git again only when files have come or gone. */
export class WatchedListing {
  private watch?: TreeWatch;
  private calls = 0;
  private failures = 0;
  private isUnwatchable = false;
  /** Git's files that decide what is tracked and what is ignored. */
  private deciders: string[] = [];
  private last?: { stamp: string; paths: string[]; listed: Set<string> };

  constructor(private readonly root: string) {}

  /** `willRepeat` starts the watch at once. */
  async list(control: Control, willRepeat: boolean): Promise<Listing> {
    const [changed, { last }] = [await this.watch?.changes(), this];
    this.last = undefined;
    if (changed && last?.stamp === this.stamp()) {
      const kindOf = (path: string): 'file' | 'other' | undefined => {
        const stats = lstatSync(join(this.root, path), { throwIfNoEntry: false });
        return stats && (stats.isFile() ? 'file' : 'other');
      };
      const kinds = [...changed].map((path) => [last.listed.has(path), kindOf(path)] as const);
      // A new folder has no watch yet. A file that came and went, as an editor's draft does, changes nothing.
      if (kinds.every(([, kind]) => kind !== 'other')) {
        const isSame = kinds.every(([isListed, kind]) => isListed === (kind === 'file'));
        if (isSame) this.last = last;
        return { paths: isSame ? Promise.resolve(last.paths) : this.ask(control), changed };
      }
    }
    this.watch?.close();
    this.watch = undefined;
    if ((this.calls++ > 0 || willRepeat) && !this.isUnwatchable) {
      this.deciders = await this.findDeciders();
      this.watch = await TreeWatch.start(this.root, last?.paths ?? (await listWorktree(this.root, control)));
      this.isUnwatchable = !this.watch && ++this.failures > 1;
    }
    return { paths: this.ask(control) };
  }

  /** For when a change is seen that the watch did not report, or what it reported was not acted on. */
  distrust(): void {
    this.watch?.close();
  }

  private async ask(control: Control): Promise<string[]> {
    const stamp = this.stamp();
    const paths = await listWorktree(this.root, control);
    this.last = { stamp, paths, listed: new Set(this.watch ? paths : []) };
    return paths;
  }

  private stamp(): string {
    const stats = this.deciders.map((file) => lstatSync(file, { bigint: true, throwIfNoEntry: false }));
    return stats.map((one) => `${one?.ino} ${one?.ctimeNs} ${one?.size}`).join();
  }

  private async findDeciders(): Promise<string[]> {
    const own = ['index', 'info/exclude', 'config'].flatMap((name) => ['--git-path', name]);
    const settings = process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config');
    const [files = '', ignores = join(settings, 'git', 'ignore')] = await Promise.all([
      askGit(this.root, ['rev-parse', ...own]),
      askGit(this.root, ['config', '--path', 'core.excludesFile']),
    ]);
    return [...files.split('\n'), ignores, join(homedir(), '.gitconfig')].map((file) => resolve(this.root, file));
  }
}
