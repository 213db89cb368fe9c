import { resolve } from 'node:path';
import * as z from 'zod/mini';
import type { DeviceReport } from '../inference/session';
import { RepositoriesFolder } from '../repo/repositories-folder';
import { Store } from '../store/store';
import { InputError } from '../support/errors';
import type { Control } from '../support/progress';
import { parseWith } from '../support/schema';
import { pathWithin } from '../checkout/copy-tree';
import { baseOf, type Base } from '../evidence/examine';
import { rankCandidates } from './gather';
import type { EvidenceRequest, RankTools } from '../evidence/kind';
import type { Ranking } from './ranking';

const batchRow = z.object({
  issue: z.nullish(z.string()),
  repo: z.nullish(z.string()),
  base_commit: z.nullish(z.string()),
  candidates: z.array(z.object({ id: z.union([z.string(), z.number()]), patch: z.nullish(z.string()) })),
});

export interface BatchJudging extends Control, Pick<EvidenceRequest, 'judge' | 'scoresOnly' | 'isLikeShipped'> {
  /** The folder of a store for the judge's traces. Without it they are not kept. */
  traces?: string;
}

/** Throws if traces would be written among the repositories, which are only read. */
export function checkTraceFolder(traces: string | undefined, repositories: string | undefined): void {
  if (
    traces !== undefined &&
    repositories !== undefined &&
    pathWithin(resolve(repositories), resolve(traces)) !== undefined
  )
    throw new InputError(`Traces cannot be kept in ${traces}: nothing is written among the repositories.`);
}

/** Ranks groups that come as data. Their repositories lie under one folder as `owner/name`, and are only read. */
export class BatchRanker {
  /** Rows of one issue tend to follow each other. */
  private lastBase?: { key: string; found?: Promise<Base | string> };

  private constructor(
    private readonly tools: RankTools,
    private readonly repositories?: RepositoriesFolder,
  ) {}

  static async create(tools: RankTools, folder?: string): Promise<BatchRanker> {
    return new BatchRanker(tools, folder === undefined ? undefined : await RepositoriesFolder.open(folder));
  }

  get device(): DeviceReport {
    return this.tools.verifier.device;
  }

  /** Throws an `InputError` for a bad row. */
  async rank(value: unknown, where: string, { traces, ...judging }: BatchJudging = {}): Promise<Ranking> {
    const row = parseWith(batchRow, value, where);
    const base = row.repo ? await this.findBase(row.repo, row.base_commit) : undefined;
    const bases = typeof base === 'object' ? [base] : [];
    const candidates = row.candidates.map(({ id, patch }) => ({ id: String(id), patch: patch ?? '', bases }));
    const store = traces === undefined ? undefined : new Store(traces);
    const notes = typeof base === 'string' ? [`Ranked on the patch text alone: ${base}.`] : [];
    return rankCandidates(row.issue ?? '', candidates, this.tools, { ...judging, store, notes });
  }

  /** The base, or why there is none. */
  private async findBase(name: string, revision: string | null | undefined): Promise<Base | string | undefined> {
    const key = `${name} ${revision ?? ''}`;
    if (this.lastBase?.key !== key)
      this.lastBase = {
        key,
        found: this.repositories
          ?.find(name, revision)
          .then((found) => (typeof found === 'string' ? found : baseOf(found))),
      };
    return this.lastBase.found;
  }
}
