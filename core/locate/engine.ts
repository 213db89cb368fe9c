import { realpath } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import { GitMissing } from '../repo/git';
import { Repository } from '../repo/repository';
import { SyntaxReader } from '../repo/syntax';
import type { Control } from '../support/progress';
import { rankByBm25 } from './baseline';
import { forgetScans } from './evidence/scans';
import { Survey } from './evidence/survey';
import { Traces } from './execution';
import { CodeIndex } from './index/code-index';
import { Query } from './issue/query';
import { NO_MATCH, type Localization, type LocateRequest } from './localization';
import { rankLocations, type Scorer } from './ranking';

const MOST_INDEXES = 4;
const FILES_PER_READ = 32;

/** Localizes on the thread that calls it. `Locator` puts it in a worker. */
export class LocateEngine {
  readonly syntax = new SyntaxReader();
  /** By the folder that was asked for, the latest last. */
  private readonly indexes = new Map<string, { index: CodeIndex; isRepository: boolean }>();

  async locate(folder: string, request: LocateRequest, score: Scorer, control: Control): Promise<Localization> {
    const index = await this.indexOf(folder);
    const { surprises } = index;
    const found = await this.answer(folder, request, score, control);
    // A file was written meanwhile, or its event was lost. All files are then looked at afresh.
    if (index.surprises === surprises) return found;
    forgetScans();
    return this.answer(folder, request, score, control);
  }

  private async answer(folder: string, request: LocateRequest, score: Scorer, control: Control): Promise<Localization> {
    const { survey, index } = await this.survey(folder, request, control);
    if (!survey.matchesAnything) {
      return { files: [], classes: [], locations: [], confident: [], notes: [NO_MATCH, ...survey.view.notes] };
    }
    control.signal?.throwIfAborted();
    if (request.method === 'bm25') return rankByBm25(survey, index);
    const localization = await rankLocations(survey, index, score);
    void index.save();
    return localization;
  }

  async survey(
    folder: string,
    request: LocateRequest,
    control: Control,
  ): Promise<{ survey: Survey; index: CodeIndex }> {
    const query = new Query(request.issue);
    const index = await this.indexOf(folder);
    const view = await index.view(request, control);
    const issueFile = request.issueFile && (await realpath(request.issueFile).catch(() => undefined));
    const ownPath = issueFile && relative(index.root, issueFile).replaceAll(sep, '/');
    const files = ownPath ? view.files.filter(({ facts }) => facts.path !== ownPath) : view.files;
    return { survey: new Survey({ ...view, files }, query, new Traces(request.execution)), index };
  }

  /** Parses all the code ahead, so that no later question waits for the parser. */
  async prepare(folder: string, control: Control): Promise<void> {
    const index = await this.indexOf(folder);
    const view = await index.view({ willRepeat: true }, control);
    const pending = view.files.filter((file) => file.facts.kind === 'code' && !index.hasSymbols(file));
    try {
      for (let start = 0; start < pending.length; start += FILES_PER_READ) {
        control.onProgress?.(`Reading the symbols of file ${start + 1} of ${pending.length}`);
        const files = pending.slice(start, start + FILES_PER_READ);
        const contents = await view.read(files);
        // One at a time, so that a question never queues behind many.
        for (const [at, file] of files.entries()) {
          control.signal?.throwIfAborted();
          await index.symbols(file, contents[at] ?? Buffer.alloc(0));
        }
      }
    } finally {
      await index.save();
    }
  }

  async close(): Promise<void> {
    await this.syntax.close();
    for (const { index } of this.indexes.values()) await index.save();
  }

  private async indexOf(folder: string): Promise<CodeIndex> {
    let known = this.indexes.get(folder);
    // A plain folder is looked at each time, as it may have become a repository.
    if (!known?.isRepository) {
      const repository = await Repository.find(folder).catch((error: unknown) => {
        if (error instanceof GitMissing) return undefined;
        throw error;
      });
      const root = repository?.root ?? (await realpath(folder));
      known = this.indexes.get(folder);
      if (known?.isRepository !== (repository !== undefined)) {
        known = { index: new CodeIndex(root, repository, this.syntax), isRepository: repository !== undefined };
      }
    }
    this.indexes.delete(folder);
    this.indexes.set(folder, known);
    for (const [oldest, { index }] of [...this.indexes].slice(0, -MOST_INDEXES)) {
      index.stopWatching();
      this.indexes.delete(oldest);
    }
    return known.index;
  }
}
