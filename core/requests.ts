import type { ProbeOptions } from './evidence/probes/request';
import type { DistilOptions } from './authors/skills/distil';
import type { AgentChoice, EngineOptions, JudgeChoice } from './engine';
import type { Criterion } from './evidence/review/finding';
import type { ModelSpec } from './llm/model-spec';
import type { FocusChange } from './locate/focus';
import type { LocateRequest } from './locate/localization';
import type { Source } from './sources/source';
import type { CaseEdit, RevisionRequest } from './workspace/open-case';
import type { ProbeRun } from './workspace/probing';
import type { RankRequest, WorkspaceOptions } from './workspace/workspace';

// What the methods of `Jury` take, where no part of the core has a type for it.

export interface JuryOptions extends EngineOptions, WorkspaceOptions {
  /** Told once in a repository, after the first decision or export, that decisions are recorded. */
  onRecording?: (notice: string) => void;
}

/** A patch file, a folder of them, a worktree, or a git revision or range. Or a patch as text, under a name. */
export type Candidate = string | { id: string; patch: string } | Source;

export interface RankQuestion extends Pick<RankRequest, 'issue' | 'issueFile' | 'base' | 'trial' | 'probe'> {
  candidates: readonly Candidate[];
  /** Sends the issue, the patches and code to a language model. */
  judge?: JudgeChoice;
  /** Keeps the result as the last ranking, which `apply` and `decide` refer to. */
  keep?: boolean;
  /** Takes in what the kept rankings of the issue gathered, as `keep` does, and stores nothing. */
  recall?: boolean;
  /** A bare number that names no file or branch is a pull request. */
  numbersArePullRequests?: boolean;
}

export type ProbeQuestion = Omit<ProbeRun, 'sources'> & { candidates: readonly Candidate[] };

/** With `ofCase` the issue is that of the open case, which then lists an agent's run. */
export type LocateQuestion = Omit<LocateRequest, 'issue' | 'execution'> & {
  issue?: string;
  ofCase?: boolean;
  agent?: AgentChoice;
  /** With `search`, the issue's example is run, and the code that it executes is evidence. */
  probe?: ProbeOptions;
};

export type CaseChange =
  | CaseEdit
  | { focus: FocusChange | 'clear' }
  | { revise: RevisionRequest }
  | { revert: readonly string[] }
  | { opened: string }
  | { reopenEarlier: string }
  | { deleteEarlier: string };

export type Verdict =
  | { kind: 'choose' | 'also-right'; id: string }
  | { kind: 'reject'; ids: string[]; criterion?: Criterion }
  | { kind: 'reject-all'; criterion?: Criterion };

export type RecordChange = { recording: boolean } | { withdraw: string } | { deleteAll: true };

export type DistilRequest = Omit<DistilOptions, 'model' | 'keepTrace' | 'ground'> & {
  model?: ModelSpec;
  dryRun?: boolean;
};
