import { askGit } from '../repo/git';
import { DEFAULT_BRANCHES } from '../repo/repository';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import type { Decision, StoredEdit } from './decision';
import { pairsIn } from './edits';
import { History, tipsOf, type Tips, type Version } from './history';
import { Footprint } from './presence';

/** What became of an accepted patch. Shares are of its lines, from 0 to 1. */
export interface Survival {
  /** The most of it that any commit held. */
  committed: number;
  /** What the branch holds now. */
  present: number;
  /** These three are absent if nothing was committed. */
  branch?: string;
  commit?: string;
  /** From that commit until half of it was gone, or until now. */
  days?: number;
}

const DAY_MS = 86_400_000;

/** Works out survival against the branches as they were when it was made. Nothing is stored: git is the record. */
export class SurvivalReader {
  private readonly history: History;
  private tips?: Promise<Tips>;

  constructor(
    private readonly root: string,
    private readonly blobs: Store,
  ) {
    this.history = new History(root);
  }

  /** Undefined where it cannot be told: the patch changes no line, or its stored files are damaged. */
  async of(decision: Decision, edit: StoredEdit | undefined): Promise<Survival | undefined> {
    const footprint = edit && (await this.footprintOf(edit));
    if (!footprint?.paths.length) return undefined;
    const { commits, current } = await (this.tips ??= this.readTips());
    const seen = new Set<string>();
    let best: Survival = { committed: 0, present: 0 };
    // The default branch leads: a revert there counts, though the branch that it was merged from still has the patch.
    for (const name of [...DEFAULT_BRANCHES, decision.branch, current]) {
      const tip = name && commits.get(name);
      if (!tip || seen.has(tip)) continue;
      seen.add(tip);
      const from = { commit: decision.head, time: decision.time };
      const found = survivalIn(footprint, await this.history.versions(footprint.paths, from, tip));
      if (found.committed > best.committed) best = { ...found, branch: name.replace(/^refs\/\w+\//, '') };
      if (best.committed >= 0.5) break;
    }
    return best;
  }

  private async readTips(): Promise<Tips> {
    const tips = await tipsOf(this.root);
    const detached = !tips.current && (await askGit(this.root, ['rev-parse', '--verify', '--quiet', 'HEAD']));
    return detached ? { current: 'HEAD', commits: tips.commits.set('HEAD', detached) } : tips;
  }

  private async footprintOf(edit: StoredEdit): Promise<Footprint | undefined> {
    try {
      return new Footprint(await pairsIn(this.blobs, edit));
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }
}

function survivalIn(footprint: Footprint, versions: readonly Version[]): Survival {
  const shares = versions.map(({ contents }) => Number(footprint.shareIn(contents, true).toFixed(3)));
  const committed = Math.max(0, ...shares);
  const arrival = versions[shares.indexOf(committed)];
  const lost = versions[shares.findLastIndex((share) => share > committed / 2) + 1];
  const days = Math.max(0, Math.floor(((lost?.time ?? Date.now()) - (arrival?.time ?? 0)) / DAY_MS));
  return { committed, present: shares.at(-1) ?? 0, commit: arrival?.commit, days };
}
