import type { AgentLimits } from '../../llm/agent';
import type { ChatModel, Sampling, Usage } from '../../llm/chat';
import type { Patch } from '../../patch/model';
import type { FileChange, Tree } from '../../patch/tree';
import type { Proposal } from '../distinction';
import type { Quality } from '../review/assessment';
import type { Finding } from '../review/finding';
import type { CandidateTrial } from '../tests/report';
import type { TrialBase } from '../../checkout/options';

export const JUDGE_KINDS = ['reason', 'grade'] as const;
export type JudgeKind = (typeof JUDGE_KINDS)[number];

export interface JudgeRequest extends Sampling {
  kind: JudgeKind;
  model: ChatModel;
  /** For each run of the model. */
  limits?: Partial<AgentLimits>;
  /** How often `reason` asks about each patch in a round. */
  samples?: number;
  /** How many of its requests are under way at once. */
  concurrency?: number;
}

/** A usable patch, which stands for all candidates that are identical to it. */
export interface Entrant {
  ids: string[];
  hash: string;
  patch: Patch;
  /** Absent when only the patch text is at hand. */
  fitted?: { changes: FileChange[]; base: { tree: Tree; origin: TrialBase } };
  /** What the rules found. */
  findings: readonly Finding[];
  trial?: CandidateTrial;
  traceId?: string;
}

// The types below are part of the JSON that `patchjury rank` prints. A model wrote their reasoning: it is untrusted.

export interface JudgeReport {
  kind: JudgeKind;
  model: string;
  /** If false, the order is that of the built-in ranking, and `problem` says why. */
  ran: boolean;
  problem?: string;
  /** The problem is with the provider, and not with what the model said. */
  isOutage?: true;
  /** Either of these in a sentence. */
  summary: string;
  notes: string[];
  usage: Usage;
  /** The ids of the traces that were stored. */
  traces: string[];
  /** From `reason`: each verdict that counted. */
  verdicts?: GroupVerdict[];
  /** From `grade`: the graded candidates, best first. Those in one list are tied. */
  order?: string[][];
  /** Its answers to the questions that were open. */
  proposals?: Proposal[];
}

export interface GroupVerdict {
  round: number;
  /** The reasoning calls the first of these "patch 1". */
  candidates: string[];
  correct: string[];
  reasoning: string;
}

export interface Judgement {
  /** From `reason`: how many of the verdicts on it held it correct. */
  votes?: { correct: number; of: number };
  /** What the votes and the grade add to the log-odds. */
  effect?: number;
  /** From `grade`. */
  grade?: Quality;
  /** The grader's reason, or what a verdict that agrees with most of the votes says of this candidate. */
  reasoning?: string;
  /** What that reasoning calls this candidate: 2 for "patch 2". */
  shownAs?: number;
  /** Why it was not judged, or why its judgement does not count in full. */
  note?: string;
}

/** The judge gave nothing that can be used. The message says why. */
export class NoJudgement extends Error {
  override name = 'NoJudgement';
}
