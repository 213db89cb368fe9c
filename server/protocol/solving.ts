import { NotificationType, RequestType, type WorkDoneProgressParams } from 'vscode-languageserver-protocol';
import type {
  CaseView,
  ChatRequest,
  DistilReport,
  Fault,
  Generation,
  InstalledAgent,
  JudgeChoice,
  ModelCheck,
  ModelSpec,
  ModelStatus,
  RawReply,
  SkillsView,
  Solution,
  SolveQuestion,
  Trace,
  TrialOptions,
} from '../../core';
import type { FolderParams } from './base';
import type { LocateParams } from './locations';

export interface SolveParams extends LocateParams, Pick<SolveQuestion, 'models' | 'mode' | 'judge'> {
  count: number;
  /** Improves on a candidate of the case, where otherwise it starts from the issue. */
  refine?: { id: string; instruction?: string };
}

export interface SolveResult extends Pick<Solution, 'added' | 'usage'>, Pick<Generation, 'isCancelled' | 'notes'> {
  view: CaseView;
  /** Why each of the other attempts gave none. */
  problems: string[];
}

export type TraceSummary = Pick<Trace, 'id' | 'agent' | 'model' | 'started' | 'usage' | 'ending'>;
export type ModelParams = WorkDoneProgressParams & { model: ModelSpec };
export type EditorReply = { reply: RawReply } | { fault: Fault; message: string };

/** Locates, generates, ranks and judges. Once attempts have begun, a fault or a cancel still gives a result. */
export const SolveRequest = new RequestType<SolveParams, SolveResult, void>('patchjury/solve');
/** From the server, as each attempt ends. */
export const CaseChanged = new NotificationType<{ folder: string }>('patchjury/caseChanged');
/** With `trial` it runs the candidates' code, on the terms of `TrialRequest`, and the grader may repeat that command. */
export const JudgeRequest = new RequestType<
  FolderParams & { judge: JudgeChoice; trial?: TrialOptions },
  CaseView,
  void
>('patchjury/judge');
/** The judge's verdicts and reasoning as Markdown, with all of the model's text fenced. */
export const JudgementRequest = new RequestType<FolderParams, string, void>('patchjury/judgement');
/** The latest of the repository, newest first. */
export const TracesRequest = new RequestType<FolderParams, TraceSummary[], void>('patchjury/traces');
/** As Markdown, with all of the model's text fenced. */
export const TraceRequest = new RequestType<FolderParams & { id: string }, string, void>('patchjury/trace');
/** The coding agents on the server's PATH. None is started. */
export const AgentsRequest = new RequestType<WorkDoneProgressParams, InstalledAgent[], void>('patchjury/agents');
/** Null unless the model runs in process. */
export const ModelStatusRequest = new RequestType<ModelParams, ModelStatus | null, void>('patchjury/modelStatus');
/** Sends the model nothing. It is downloaded if the spec allows that. */
export const OpenModelRequest = new RequestType<ModelParams, void, void>('patchjury/openModel');
export const CheckModelRequest = new RequestType<ModelParams, ModelCheck, void>('patchjury/checkModel');
/** From the server, for `editor:NAME`. Null if the editor has no such model. */
export const EditorModelRequest = new RequestType<{ name: string }, { contextTokens?: number } | null, void>(
  'patchjury/editorModel',
);
/** From the server: one attempt at one reply. */
export const EditorChatRequest = new RequestType<ChatRequest & { name: string }, EditorReply, void>(
  'patchjury/editorChat',
);

/** Marks those that fit the issue of the case. */
export const SkillsRequest = new RequestType<FolderParams, SkillsView, void>('patchjury/skills');
/** Writes to `.patchjury/skills`. */
export const DistilRequest = new RequestType<FolderParams & { model?: ModelSpec }, DistilReport, void>(
  'patchjury/distil',
);
