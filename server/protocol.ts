import { NotificationType, RequestType, type WorkDoneProgressParams } from 'vscode-languageserver-protocol';
import { URI } from 'vscode-uri';
import type {
  AdaptationReport,
  CandidateContent,
  CaseEdit,
  CaseView,
  ChatRequest,
  CodeSymbol,
  Comparison,
  Criterion,
  Decided,
  DeviceChoice,
  DistilReport,
  EarlierCase,
  ExportFormat,
  Fault,
  FeedbackView,
  GenerationMode,
  JudgeKind,
  Location,
  LocatorRun,
  ModelCheck,
  ModelSpec,
  ModelStatus,
  Outcome,
  Preview,
  RawReply,
  RankedCandidate,
  Remote,
  RevisionRequest,
  Selection,
  SkillsView,
  Source,
  Suggestion,
  Trace,
  TrialOptions,
  Usage,
  ViewedDecision,
  WorktreeState,
  WriteResult,
} from '../core';

export type {
  AdaptationReport,
  Approach,
  CandidateContent,
  CaseEdit,
  CaseView,
  ChangedFile,
  ChatRequest,
  CandidateTrial,
  CodeSymbol,
  ComparedFile,
  ComparedHunk,
  ComparedPlace,
  Comparison,
  Criterion,
  CrossExaminedTest,
  CrossResult,
  Decided,
  DeviceChoice,
  DistilReport,
  EarlierCase,
  Fault,
  Finding,
  GenerationMode,
  JudgeKind,
  Judgement,
  JudgeReport,
  Message,
  ModelRun,
  ModelSpec,
  PlaceEdit,
  Quality,
  RankedCandidate,
  Ranking,
  Reason,
  Reference,
  Remote,
  RevisionRequest,
  Selection,
  SkillsView,
  Source,
  StoredSkill,
  Suggestion,
  SymbolImpact,
  TrialOptions,
  Usage,
  WriteResult,
} from '../core';

export interface InitializationOptions {
  device?: DeviceChoice;
  verifier?: string;
  /** Turns on the localizer's semantic stage: a model's name on the hub, which is downloaded, or its folder. */
  encoder?: string;
  /** Where cases are kept for folders that are in no repository. */
  storage?: string;
  /** Whether the user's own changes are reviewed from the start. They are, unless this is false. */
  reviewChanges?: boolean;
}

/** The error code of input that cannot be used. Its message is written for the user. */
export const BAD_INPUT = 1;

export interface FolderParams extends WorkDoneProgressParams {
  /** The absolute path of a workspace folder. */
  folder: string;
}

export interface CandidateParams extends FolderParams {
  id: string;
}

export interface TrialAdvice {
  /** Read from the project's files, to be offered and never run unasked. */
  tests: string[];
  checks: string[];
  /** What the user must be told before a trial. */
  consent: string;
}

export const CaseRequest = new RequestType<FolderParams, CaseView, void>('patchjury/case');
export const EditCaseRequest = new RequestType<FolderParams & CaseEdit & { issueFile?: string }, CaseView, void>(
  'patchjury/editCase',
);
export const RankRequest = new RequestType<FolderParams, CaseView, void>('patchjury/rank');
/** Runs the candidates' code. A client sends it only with the user's consent, in a workspace that they trust. */
export const TrialRequest = new RequestType<FolderParams & { trial: TrialOptions }, CaseView, void>('patchjury/trial');
export const TrialAdviceRequest = new RequestType<FolderParams, TrialAdvice, void>('patchjury/trialAdvice');
export const SuggestRequest = new RequestType<FolderParams, Suggestion[], void>('patchjury/suggest');
export const ContentRequest = new RequestType<CandidateParams, CandidateContent, void>('patchjury/content');
/** A file that the candidate does not change, such as a caller, as it is in the candidate's base. */
export const UntouchedRequest = new RequestType<CandidateParams & { path: string }, string | null, void>(
  'patchjury/untouched',
);
export const ApplyRequest = new RequestType<CandidateParams, WriteResult, void>('patchjury/apply');
export type SelectionParams = FolderParams & { selection: Selection };
/** Which candidates change which functions, with their hunks. */
export const CompareRequest = new RequestType<FolderParams, Comparison, void>('patchjury/compare');
/** Writes nothing. Conflicts are part of the answer. */
export const PreviewRequest = new RequestType<SelectionParams, Preview, void>('patchjury/preview');
export const ApplySelectionRequest = new RequestType<SelectionParams, WriteResult, void>('patchjury/applySelection');
export const UndoRequest = new RequestType<FolderParams, WriteResult, void>('patchjury/undo');
export const DoctorRequest = new RequestType<WorkDoneProgressParams, { report: string; processId: number }, void>(
  'patchjury/doctor',
);

export type RecordParams = FolderParams & { id: string };
/** Newest first. An edit with `reset` adds one. */
export const EarlierCasesRequest = new RequestType<FolderParams, EarlierCase[], void>('patchjury/earlierCases');
export const ReopenCaseRequest = new RequestType<RecordParams, CaseView, void>('patchjury/reopenCase');
export const DeleteCaseRequest = new RequestType<RecordParams, void, void>('patchjury/deleteCase');
export const WorktreesRequest = new RequestType<FolderParams, WorktreeState[], void>('patchjury/worktrees');
/** Makes the example's repository at `folder`, unless that exists. */
export const ExampleRequest = new RequestType<FolderParams, { issue: string; sources: Source[] }, void>(
  'patchjury/example',
);

export type Verdict =
  | { kind: 'choose'; id: string }
  | { kind: 'reject'; ids: string[]; criterion?: Criterion }
  | { kind: 'reject-all'; criterion?: Criterion };

export interface Standing {
  isRecording: boolean;
  outcomes: { id: string; outcome: Outcome; criterion?: Criterion }[];
  /** What plain git has merged since the last look, in words. */
  merges: string[];
  /** That recording is on. It is given once in a repository, so a client must show it. */
  notice?: string;
  gitDirectory?: string;
}

export interface ListedDecision extends Pick<ViewedDecision, 'id' | 'time' | 'kind' | 'title' | 'isWithdrawn'> {
  words: string;
  survival?: string;
}

export interface ExportParams extends FolderParams {
  /** An absolute path. Nothing is written if there are no rows. */
  file: string;
  format: ExportFormat;
  heldOut?: number;
  split?: 'train' | 'test';
}

/** Records a decision, and changes no file. */
export const DecideRequest = new RequestType<FolderParams & { verdict: Verdict }, Decided, void>('patchjury/decide');
/** The user has looked at the candidate's lines. */
export const OpenedRequest = new RequestType<CandidateParams, void, void>('patchjury/opened');
export const StandingRequest = new RequestType<FolderParams, Standing, void>('patchjury/standing');
export const DecisionsRequest = new RequestType<
  FolderParams,
  Omit<FeedbackView, 'decisions'> & { decisions: ListedDecision[] },
  void
>('patchjury/decisions');
export const RecordingRequest = new RequestType<FolderParams & { on: boolean }, void, void>('patchjury/recording');
export const WithdrawRequest = new RequestType<RecordParams, void, void>('patchjury/withdraw');
export const DeleteDecisionsRequest = new RequestType<FolderParams, number, void>('patchjury/deleteDecisions');
export const ExportRequest = new RequestType<ExportParams, { rows: number; notes: string[] }, void>('patchjury/export');
export const AdaptRequest = new RequestType<FolderParams, AdaptationReport, void>('patchjury/adapt');
export const ResetAdaptationRequest = new RequestType<FolderParams, AdaptationReport, void>(
  'patchjury/resetAdaptation',
);

/** A file, a class or a function, with what is known of it. */
export interface Place extends Location {
  uri: string;
  /** Where it was when it was ranked. */
  line?: number;
  /** Absent for a place that the ranking lacks. */
  probability?: number;
  reasons: string[];
  isConfident: boolean;
  mark: 'pinned' | 'excluded' | 'none';
  children: Place[];
}

export interface LocationsView {
  outcome: 'found' | 'no-match' | 'not-located';
  /** Files: those with a pin, and then the best first. */
  places: Place[];
  excluded: Place[];
  notes: string[];
  /** Present if the agent was asked. */
  agent?: LocatorRun;
}

export interface UnsavedParams extends FolderParams {
  /** Documents that differ from the disk. */
  unsaved?: { uri: string; text: string }[];
}

export interface LocateParams extends UnsavedParams {
  /** The model of the locator agent. Without it no model is asked. */
  locator?: ModelSpec;
}

export interface MarkParams extends FolderParams {
  /** Without a place, and with the mark `none`, every pin and exclusion is taken back. */
  place?: Pick<Place, 'uri' | 'class_name' | 'function_name'>;
  mark: Place['mark'];
}

/** Searches the working tree for the issue of the case. */
export const LocateRequest = new RequestType<LocateParams, LocationsView, void>('patchjury/locate');
/** The last search's answer under the present pins. */
export const LocationsRequest = new RequestType<FolderParams, LocationsView, void>('patchjury/locations');
export const MarkRequest = new RequestType<MarkParams, LocationsView, void>('patchjury/mark');
/** Finishes the index, so that later searches are fast. */
export const PrepareRequest = new RequestType<FolderParams, void, void>('patchjury/prepare');
/** The path only tells the language. */
export const SymbolsRequest = new RequestType<FolderParams & { path: string; text: string }, CodeSymbol[], void>(
  'patchjury/symbols',
);
export const RemotesRequest = new RequestType<FolderParams, Remote[], void>('patchjury/remotes');

export interface JudgeChoice {
  kind: JudgeKind;
  model: ModelSpec;
}

export interface SolveParams extends LocateParams {
  /** They take turns. */
  models: ModelSpec[];
  count: number;
  mode?: GenerationMode;
  judge?: JudgeChoice;
  /** Improves on a candidate of the case, where otherwise it starts from the issue. */
  refine?: { id: string; instruction?: string };
}

export interface SolveResult {
  view: CaseView;
  /** The ids of the candidates that were added. */
  added: string[];
  /** Why each of the other attempts gave none. */
  problems: string[];
  /** Of the locator, the generator and the judge. */
  usage: Usage;
  isCancelled: boolean;
  notes: string[];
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

/** The commands of `workspace/executeCommand`, each with its one argument. */
export interface Commands {
  'patchjury.server.revise': { folder: string } & RevisionRequest;
  'patchjury.server.revert': { folder: string; ids: string[] };
  'patchjury.server.dismiss': { folder: string; fingerprint: string };
  /** Without a folder, in every workspace folder. */
  'patchjury.server.restoreDismissed': { folder?: string };
  /** Edits an open file through `workspace/applyEdit`. Lines count from 1, both ends included. */
  'patchjury.server.deleteLines': { uri: string; version: number; lines: { line: number; endLine: number }[] };
  /** Answers with the number of findings, once the review is done. Without `on`, it switches. */
  'patchjury.server.reviewChanges': { on?: boolean };
}

export const SCHEME = 'patchjury';

/** A document of a candidate: one of its files before or after it, or its patch where there are no files. */
export interface CandidateAddress {
  id: string;
  side: 'before' | 'after' | 'patch';
  path: string;
}

export function candidateUri({ id, side, path }: CandidateAddress): string {
  return URI.from({ scheme: SCHEME, path: `/${path}`, query: JSON.stringify({ id, side }) }).toString();
}

export function patchUri(id: string): string {
  return candidateUri({ id, side: 'patch', path: `${id.replace(/^.*[\\/]|\.(patch|diff)$/g, '')}.diff` });
}

export function addressOf({ path, query }: { path: string; query: string }): CandidateAddress | undefined {
  try {
    const { id, side } = JSON.parse(query) as CandidateAddress;
    return typeof id === 'string' ? { id, side, path: path.slice(1) } : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a candidate was laid over files. If not, only its patch can be shown. */
export function hasFiles({ checked, status }: RankedCandidate): boolean {
  return checked && (status === 'ranked' || status === 'breaks-syntax');
}

/** The ranked candidates, with only the first of each set of identical ones. */
export function distinctCandidates({ ranking }: CaseView): RankedCandidate[] {
  const all = ranking?.candidates ?? [];
  return all.filter((candidate, index) => !all.slice(0, index).some(({ id }) => candidate.identicalTo.includes(id)));
}

/** Any file of the repository, as a candidate leaves it. Lines of a deleted file are counted before the patch. */
export function fileUri({ id, files }: RankedCandidate, path: string): string {
  const isDeleted = files.some((file) => file.path === path && file.change === 'delete');
  return candidateUri({ id, side: isDeleted ? 'before' : 'after', path });
}
