import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { DeviceReport } from '../inference/session';
import { Repository } from '../repo/repository';
import { InputError, unlessMissing } from '../support/errors';
import { parseWith } from '../support/schema';
import type { Base } from './examine';
import { rankCandidates, type RankTools } from './rank';
import type { Ranking } from './ranking';

const batchRow = z.object({
  issue: z.nullish(z.string()),
  repo: z.nullish(z.string()),
  base_commit: z.nullish(z.string()),
  candidates: z.array(z.object({ id: z.union([z.string(), z.number()]), patch: z.nullish(z.string()) })),
});

/** Ranks groups that come as data. Their repositories lie under one folder as `owner/name`, and are only read. */
export class BatchRanker {
  private readonly repositories = new Map<string, Promise<Repository | undefined>>();
  /** Rows of one issue tend to follow each other. */
  private lastBase?: { key: string; found: Promise<Base | string> };

  private constructor(
    private readonly tools: RankTools,
    private readonly repositoriesFolder?: string,
  ) {}

  static async create(tools: RankTools, repositoriesFolder?: string): Promise<BatchRanker> {
    if (repositoriesFolder !== undefined && !(await unlessMissing(stat(repositoriesFolder)))?.isDirectory()) {
      throw new InputError(`${repositoriesFolder} is not a folder.`);
    }
    return new BatchRanker(tools, repositoriesFolder);
  }

  get device(): DeviceReport {
    return this.tools.verifier.device;
  }

  /** Throws an `InputError` for a bad row. */
  async rank(value: unknown, where: string): Promise<Ranking> {
    const row = parseWith(batchRow, value, where);
    const base =
      this.repositoriesFolder !== undefined && row.repo ? await this.baseOf(row.repo, row.base_commit) : undefined;
    const bases = typeof base === 'object' ? [base] : [];
    const candidates = row.candidates.map(({ id, patch }) => ({ id: String(id), patch: patch ?? '', bases }));
    const ranking = await rankCandidates(row.issue ?? '', candidates, this.tools);
    if (typeof base === 'string') ranking.notes.push(`Ranked on the patch text alone: ${base}.`);
    return ranking;
  }

  private baseOf(name: string, revision: string | null | undefined): Promise<Base | string> {
    const key = `${name} ${revision ?? ''}`;
    if (this.lastBase?.key !== key) this.lastBase = { key, found: this.findBase(name, revision) };
    return this.lastBase.found;
  }

  /** The base, or why there is none. */
  private async findBase(name: string, revision: string | null | undefined): Promise<Base | string> {
    if (!/^[\w.-]+\/[\w.-]+$/.test(name) || /(^|\/)\.\.?(\/|$)/.test(name)) {
      throw new InputError(`"repo" must be owner/name, not "${name}"`);
    }
    const folder = join(this.repositoriesFolder ?? '', name);
    const opening = this.repositories.get(name) ?? Repository.at(folder);
    this.repositories.set(name, opening);
    const repository = await opening;
    if (!repository) return `there is no repository at ${folder}`;
    if (!revision) return 'the row has no base_commit';
    const commit = await repository.commitOf(revision);
    return commit
      ? { tree: repository.treeAt(commit), origin: { root: repository.root, commit } }
      : `${name} has no commit ${revision}`;
  }
}
