// All that the ways in may import. Whatever reads or changes a repository is a method of `Jury`.
export { Jury } from './jury';

export { ConflictError } from './apply/plan';
export { ModelError } from './llm/chat';
export { keepMemorySmall, leaveParsersUnoptimised } from './support/v8-flags';
export { codeOf, InputError, messageOf } from './support/errors';

// The choices and bounds of input, and reading it
export { installedAgents, type InstalledAgent } from './agents/open-agent';
export { DEFAULT_LEAST_SUPPORT } from './authors/skills/merge';
export { confinementOf, type Confinement } from './checkout/sandbox/confinement';
export { MOST_SAMPLES } from './evidence/judges/consult';
export { JUDGE_KINDS } from './evidence/judges/judgement';
export { DEFAULT_SAMPLES } from './evidence/judges/reason';
export { DEFAULT_SEARCH_SECONDS, readProbe, type ProbeOptions } from './evidence/probes/request';
export { CRITERIA, SEVERITIES } from './evidence/review/finding';
export { SPLITS } from './feedback/export';
export { EXPORT_FORMATS, type ExportFormat } from './feedback/rows';
export { DEVICE_CHOICES, type DeviceChoice, type DeviceReport } from './inference/session';
export { isAgent, isServed, parseModelName, type ModelSpec } from './llm/model-spec';
export { namesPullRequest } from './repo/pull-request';
export { readIssue, readPatchText } from './sources/file-sources';
export { LIMITS } from './support/limits';
export { prepareExample } from './workspace/example';

// Pure functions and tables for showing results
export { problemNotes, type StoredSkill } from './authors/skills/registry';
export { onPatchLines, type CandidateContent } from './case/candidate-content';
export { clutterOf, cutsOf } from './case/fixes';
export { abridged } from './evidence/probes/abridge';
export { ALL_RULES, RULES } from './evidence/review/rules';
export { totalUsage, usageWords } from './llm/chat';
export { partsOf, TRACE_FORMAT, traceMarkdown } from './llm/trace-reading';
export { placeTree, type Place } from './locate/place-tree';
export { decodeProse, decodeSource, excerpt, listOf, plural } from './support/text';
export { percent } from './support/odds';
export { redact } from './support/redact';

// The plain data that crosses
export type { WriteResult } from './apply/journal';
export type * from './apply/selection';
export type { AttemptFacts, GenerationMode } from './authors/author';
export type { GeneratedCandidate, Generation } from './authors/generate';
export type { EarlierCase } from './case/earlier-cases';
export type { ModelRun } from './case/model-runs';
export type { TrialOptions } from './checkout/options';
export type { ComparedFile, ComparedPlace, Comparison, PlaceEdit } from './compare/comparison';
export type { ComparedHunk } from './compare/comparison-edits';
export type { Decided } from './decisions/decider';
export type { FeedbackView, ViewedDecision } from './decisions/feedback';
export type { AgentChoice, Diagnosis, JudgeChoice, PatchjuryOptions } from './engine';
export type { GroupVerdict, JudgeKind, Judgement, JudgeReport } from './evidence/judges/judgement';
export type { BehaviourRow } from './evidence/probes/report';
export type * from './evidence/review/assessment';
export type { Criterion, Finding, Fix, Severity } from './evidence/review/finding';
export type * from './evidence/section';
export type * from './evidence/tests/report';
export type { AdaptationReport } from './feedback/adapt-report';
export type { AuthorRecord, Rate } from './feedback/authors';
export type { Survival } from './feedback/survival';
export type { ModelStatus } from './inference/model-files';
export type { AgentLimits } from './llm/agent';
export type { RawReply } from './llm/backend';
export type { ChatRequest, Fault, Message, Sampling, Usage } from './llm/chat';
export type { ModelCheck } from './llm/check';
export type { EditorModels } from './llm/models';
export type { Trace } from './llm/trace';
export type { Localization, Location, LocatorRun, RankedFile, RankedLocation } from './locate/localization';
export type { CodeSymbol } from './locate/symbols';
export type { Remote } from './repo/remotes';
export type { Verdict } from './requests';
export type { DistilReport, SkillsView } from './solve/skills';
export type { Solution, SolveOptions, SolveQuestion } from './solve/solve';
export type { Source } from './sources/source';
export type { Control } from './support/progress';
export type { AnsweredQuestion, ChangedFile, Question, RankedCandidate, Ranking } from './verdict/ranking';
export type { Standing, TrialAdvice } from './workspace/lists';
export type { CaseEdit, CaseView, RevisionRequest } from './workspace/open-case';
export type { Suggestion } from './workspace/suggestions';
export type { WorktreeState } from './workspace/worktree-changes';
export { delegateGit } from './repo/git';
