import * as vscode from 'vscode';
import { JudgementRequest, TraceRequest, TracesRequest } from '../../server/protocol';
import type { CaseModel } from '../case/case-model';
import { authorOf } from './model-rows';
import { tokensOf } from './model-words';
import { forPicker } from '../ui/plain-text';
import { Row } from '../ui/row';

const SCHEME = 'patchjury-trace';
const JUDGEMENT = vscode.Uri.from({ scheme: SCHEME, path: '/Judgement.md' });

/** Traces and the judge's reasoning, as documents that cannot be edited. */
export class TraceDocuments implements vscode.Disposable {
  private readonly listeners: vscode.Disposable;

  constructor(private readonly model: CaseModel) {
    this.listeners = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: (listener) => model.onDidShow(() => void listener(JUDGEMENT)),
      provideTextDocumentContent: ({ query }) =>
        query ? model.ask(TraceRequest, { id: query }) : model.ask(JudgementRequest, {}),
    });
  }

  /** Takes a candidate's row, or the ids of traces. With neither, it offers the repository's latest. */
  async openTrace(target: unknown): Promise<void> {
    const view = await this.model.view();
    const ids =
      target instanceof Row
        ? target.candidateIds.flatMap((id) => authorOf(view, id)?.traces ?? [])
        : Array.isArray(target)
          ? target.map(String)
          : undefined;
    const id = ids?.length === 1 ? ids[0] : await this.pick(ids);
    if (id) await show(vscode.Uri.from({ scheme: SCHEME, path: `/Trace ${id}.md`, query: id }));
  }

  openJudgement(): Promise<void> {
    return show(JUDGEMENT);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async pick(ids?: readonly string[]): Promise<string | undefined> {
    const [{ runs }, traces] = await Promise.all([this.model.view(), this.model.ask(TracesRequest, {})]);
    const items = (ids ?? traces.map(({ id }) => id)).map((id) => {
      const trace = traces.find((one) => one.id === id);
      const candidate = runs.find((run) => run.traces.includes(id))?.candidate;
      return {
        label: forPicker(candidate ?? trace?.agent ?? id),
        description:
          trace &&
          forPicker(
            [trace.model, trace.ending, tokensOf(trace.usage), new Date(trace.started).toLocaleString()].join(' · '),
          ),
        id,
      };
    });
    if (items.length === 0) throw new Error('No language model has run in this repository yet.');
    return (await vscode.window.showQuickPick(items, { title: 'Open a trace', matchOnDescription: true }))?.id;
  }
}

async function show(uri: vscode.Uri): Promise<void> {
  await vscode.window.showTextDocument(uri, { preview: true });
}
