import * as vscode from 'vscode';
import {
  addressOf,
  ContentRequest,
  UntouchedRequest,
  type CandidateAddress,
  type CandidateContent,
  type RankedCandidate,
} from '../../server/protocol';
import type { CaseModel } from './case-model';

interface Served {
  uri: vscode.Uri;
  /** Of the candidate, when the text was read. */
  hash?: string;
  text: string;
  mtime: number;
  /** Editors hide squiggles in read-only documents, so only the left side of a diff, which has none, is one. */
  isReadonly: boolean;
  isEditable: boolean;
}

/** The files of candidates, which exist only as documents. Saving one changes the candidate, and nothing on disk. */
export class CandidateFiles implements vscode.FileSystemProvider {
  private readonly served = new Map<string, Served>();
  private readonly contents = new Map<string, { hash?: string; content: Promise<CandidateContent> }>();
  private saving: Promise<unknown> = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;

  constructor(private readonly model: CaseModel) {
    model.onDidShow(() => void this.catchUp());
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { text, mtime, isReadonly } = await this.load(uri);
    const permissions = isReadonly ? vscode.FilePermission.Readonly : undefined;
    return { type: vscode.FileType.File, ctime: 0, mtime, size: Buffer.byteLength(text), permissions };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return Buffer.from((await this.load(uri)).text);
  }

  /** One at a time, because each save changes the hash that the next one must name. */
  writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const saved = this.saving.then(() => this.save(uri, Buffer.from(content).toString()));
    this.saving = saved.catch(() => undefined);
    return saved;
  }

  watch = (): vscode.Disposable => vscode.Disposable.from();
  readDirectory = (): [] => [];
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  private async save(uri: vscode.Uri, text: string): Promise<void> {
    const { isEditable, hash, text: before } = await this.load(uri);
    const address = addressOf(uri);
    if (!isEditable || !address || hash === undefined) return refuse();
    if (text === before) return;
    const { id, path: file } = address;
    await this.model.revise({ id, hash, title: `Edited ${file}`, revision: { file, text } });
  }

  private async load(uri: vscode.Uri): Promise<Served> {
    const address = addressOf(uri);
    const known = this.served.get(uri.toString());
    const { ranking, candidateIds } = await this.model.view();
    const candidate = ranking?.candidates.find(({ id }) => id === address?.id);
    const isBeingRanked = !ranking && candidateIds.includes(address?.id ?? '');
    if (known && (isBeingRanked || (candidate && candidate.hash === known.hash))) return known;
    if (!address || !candidate) throw vscode.FileSystemError.FileNotFound(uri);

    const { text, ...access } = await this.read(address, candidate);
    // A new file that was dropped from the candidate may still be on screen.
    if (text === undefined && !known) throw vscode.FileSystemError.FileNotFound(uri);
    const mtime = known?.text === (text ?? '') ? known.mtime : Date.now();
    const served = { uri, hash: candidate.hash, text: text ?? '', mtime, ...access };
    this.served.set(uri.toString(), served);
    return served;
  }

  private async read(
    { id, side, path }: CandidateAddress,
    candidate: RankedCandidate,
  ): Promise<Pick<Served, 'isReadonly' | 'isEditable'> & { text?: string }> {
    const { patch, files } = await this.contentOf(candidate);
    if (side === 'patch') return { text: patch, isReadonly: false, isEditable: false };
    const file = files?.find((one) => (side === 'before' ? one.oldPath : one.path) === path);
    const text = file ? (file[side] ?? '') : await this.model.ask(UntouchedRequest, { id, path });
    const isKept = file?.after !== undefined;
    return { text: text ?? undefined, isReadonly: side === 'before' && isKept, isEditable: side === 'after' && isKept };
  }

  /** A diff asks for each of its documents separately. */
  contentOf({ id, hash }: RankedCandidate): Promise<CandidateContent> {
    const known = this.contents.get(id);
    if (known && known.hash === hash) return known.content;
    const content = this.model.ask(ContentRequest, { id });
    this.contents.set(id, { hash, content });
    content.catch(() => this.contents.delete(id));
    return content;
  }

  /** Has open documents follow their candidates. */
  private async catchUp(): Promise<void> {
    for (const [key, { uri, text }] of [...this.served]) {
      const now = await this.load(uri).catch(() => undefined);
      if (!now) this.served.delete(key);
      if (now?.text !== text)
        this.changed.fire([{ uri, type: now ? vscode.FileChangeType.Changed : vscode.FileChangeType.Deleted }]);
    }
  }
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions('Only the files that a candidate adds or changes can be edited.');
}
