import type { Want } from '../evidence/distinction';
import type { AgentOptions } from '../llm/agent';
import type { Usage } from '../llm/chat';
import type { ModelSpec } from '../llm/model-spec';
import type { Models } from '../llm/models';
import type { Ending } from '../llm/trace';
import type { Focus } from '../locate/focus';
import type { Localization } from '../locate/localization';
import type { FileChange } from '../patch/tree';
import type { Control } from '../support/progress';
import type { Place } from './built-in/places';
import type { Project } from './built-in/project';
import type { Skill } from './skills/skill';

/** Takes an assignment and returns a patch with its provenance. It changes no file of the user's. */
export interface Author {
  /** How many attempts it can work on at a time, where that is bounded. */
  readonly concurrency?: number;
  /** The coding agent that each attempt is a run of, if it is one. */
  readonly agent?: string;
  /** A fault, a limit or a cancel is an `ending`, not an exception, so that it costs no other attempt. */
  write(assignment: Assignment, turn: Turn, options: AgentOptions): Promise<Attempt>;
}

export interface Attempt {
  facts: AttemptFacts;
  fix?: Fix;
  notes?: string[];
}

/** Opens the author that a user named with `--model`. Undefined if the name belongs to another kind. */
export type AuthorKind = (spec: ModelSpec, models: Models, control: Control) => Promise<Author | undefined>;

export type GenerationMode = 'tools' | 'one-shot';

/** What all attempts at an issue share. */
export interface Assignment {
  issue: string;
  /** The repository, and a commit that holds the user's uncommitted work. The patch is against it. */
  project: Project;
  localization: Localization;
  focus: Focus;
  mode: GenerationMode;
  wantsTest: boolean;
  skills?: readonly Skill[];
  /** The user's answers on this issue. */
  wishes?: readonly Wish[];
  earlier?: EarlierAttempt & { changes: readonly FileChange[]; places: readonly Place[] };
}

/** What the user wants the last statement of a script to do. */
export interface Wish extends Want {
  script: string;
  /** What it does with the earlier attempt, where that was run. */
  gives?: string;
}

/** A candidate to improve on. Its edits are already in the code that is shown. */
export interface EarlierAttempt {
  patch: string;
  findings: readonly string[];
  /** What a judge said of it. */
  judgement?: string;
  failingTests: readonly string[];
  /** They fail without its edits too, and no rival fixes them. */
  failingOnBase?: readonly string[];
  log?: string;
  /** The user's own words. */
  instruction?: string;
}

export interface Turn {
  /** From 1, over all authors. */
  attempt: number;
  /** How many attempts this author was given before, so that it can vary them. */
  round: number;
  seed: number;
}

export interface Fix {
  diff: string;
  diagnosis: string;
  files: string[];
}

/** The provenance of an attempt. */
export interface AttemptFacts {
  attempt: number;
  model: string;
  temperature?: number;
  /** The place that it was offered first. That is a guess, and the patch may be elsewhere. */
  start?: string;
  usage: Usage;
  milliseconds: number;
  traceId: string;
  ending: Ending;
  /** Why it did not finish. A candidate that has one was stopped by a limit, with the edits made until then. */
  problem?: string;
  /** The model holds that the code is right as it is. */
  noChangeNeeded?: boolean;
}
