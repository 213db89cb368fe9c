import { whyUnsafe } from '../patch/safe-path';
import { isFile } from '../patch/tree';
import { pairsOf, type FilePair } from '../patch/write';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { readable } from '../support/text';
import type { Chosen } from '../apply/applier';
import { Baseline } from '../sources/baseline';
import { displayed, displayedFiles, type CandidateContent } from '../case/candidate-content';
import { rankedPatch, type CaseRecord } from '../case/case-record';
import type { CandidatePieces, Selection } from '../apply/selection';
import type { Loaded } from '../sources/source';
import type { Workspace } from './workspace';

/** A case's candidates as they were when it was ranked, whatever their sources hold now. */
export class RankedPatches {
  constructor(
    private readonly workspace: Workspace,
    private readonly store: Store,
    private readonly record: CaseRecord,
  ) {}

  chosen({ picks }: Selection): Promise<Chosen[]> {
    const { base } = this.record;
    return Promise.all(
      picks.map(async ({ candidate, files, hunks }) => ({ loaded: await this.get(candidate), base, files, hunks })),
    );
  }

  async piecesOf(id: string): Promise<CandidatePieces> {
    return this.workspace.piecesOf({ loaded: await this.get(id), base: this.record.base });
  }

  async filesOf(id: string): Promise<FilePair[]> {
    return pairsOf((await this.workspace.changesOf(await this.get(id), this.record.base)).changes);
  }

  async contentOf(id: string): Promise<CandidateContent> {
    const patch = readable(String((await this.get(id)).patch));
    try {
      return { patch, files: displayedFiles(await this.filesOf(id)) };
    } catch (error) {
      if (error instanceof InputError) return { patch };
      throw error;
    }
  }

  async untouchedText(id: string, path: string): Promise<string | null> {
    if (whyUnsafe(path)) return null;
    const baseline = await Baseline.resolve(this.workspace.repository, this.record.base);
    for (const { tree } of baseline.basesOf(await this.get(id))) {
      const entry = (await tree.read([path])).get(path);
      if (isFile(entry)) return displayed(entry);
    }
    return null;
  }

  private async get(id: string): Promise<Loaded> {
    const candidate = await rankedPatch(this.store, this.record, id);
    if (!candidate) throw new InputError(`${id} has no patch in the current ranking.`);
    return candidate;
  }
}
