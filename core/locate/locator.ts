import { resolve } from 'node:path';
import type { DeviceChoice } from '../inference/session';
import { checkIssueSize } from '../support/limits';
import type { Control } from '../support/progress';
import { Thread } from '../support/thread';
import type { Localization, LocateRequest } from './localization';
import type { LocateJob, LocateQuestion } from './locate-worker';
import { Rankers } from './ranker';
import { SemanticStage } from './semantic';
import { readerFor } from './semantic-sources';

/** Finds where an issue points. The work is done in a thread of its own, which starts on first use. */
export class Locator {
  private readonly thread = new Thread<LocateJob, Localization, LocateQuestion, unknown>('locate-worker.js', {
    // A question's garbage mostly dies within this much room.
    resourceLimits: { maxYoungGenerationSizeMb: 16 },
  });
  private readonly rankers = new Rankers();
  private readonly semantic: SemanticStage;

  /** `device` is for the encoder. The rankers are too small to gain from a GPU. */
  constructor(device?: DeviceChoice) {
    this.semantic = new SemanticStage(device);
  }

  /** Paths in the answer are from the top of the folder's repository, or from the folder if it is in none. */
  async locate(folder: string, request: LocateRequest, control: Control = {}): Promise<Localization> {
    checkIssueSize(request.issue);
    const found = await this.ask(folder, request, control);
    if (!request.encoder || request.method === 'bm25') return found;
    return this.semantic.rerank(found, request.issue, request.encoder, readerFor(folder, request), control);
  }

  /** Indexes and parses ahead of the next question. */
  async prepare(folder: string, control: Control = {}): Promise<void> {
    await this.ask(folder, undefined, control);
  }

  async close(): Promise<void> {
    await this.semantic.close();
    await this.thread.close();
    await this.rankers.close();
  }

  private async ask(folder: string, request: LocateRequest | undefined, control: Control): Promise<Localization> {
    const ask = async (question: LocateQuestion): Promise<unknown> =>
      'progress' in question
        ? control.onProgress?.(question.progress)
        : (await this.rankers.get(question.level, request?.model)).score(question.features);
    const found = this.thread.run({ folder: resolve(folder), request }, { signal: control.signal, ask });
    // The runtime loads while the worker reads the index.
    const ranker = request && request.method !== 'bm25' ? this.rankers.get('files', request.model) : undefined;
    return (await Promise.all([found, ranker]))[0];
  }
}
