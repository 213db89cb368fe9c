import type { LanguageName, Outcome, Script } from './probes/script';

/** A script whose last statement is the one observed. */
export interface Probe {
  language: LanguageName;
  /** Of a file that holds it, without the dot. */
  extension: string;
  script: Script;
}

/** Something on which candidates may differ, and where only the user knows which of them is right. */
export interface Distinction {
  /** What the user calls it, such as `q1`. */
  id: string;
  /** The same in every ranking, so that an answer finds it again. */
  key: string;
  code: string;
  /** Absent for a candidate's test. */
  probe?: Probe;
  base: Outcome;
  /** By id, for the candidates that ran it. */
  outcomes: ReadonlyMap<string, Outcome>;
  /** From 0 to 1: how readily someone who knows what they want could answer. */
  ease: number;
  /** The text of the outcome that the issue asks for. It is then not asked about. */
  wanted?: string;
  /** The user has just tried it, so it is asked about first if the contenders differ on it. */
  isTyped?: boolean;
}

/** What the user said of a distinction. */
export interface Answer extends Pick<Distinction, 'key' | 'code' | 'probe'> {
  /** `none`: no outcome that was offered is right. `any`: it does not matter. */
  wanted: Outcome | 'none' | 'any';
  /** The texts of the outcomes that were offered. */
  offered: string[];
  time: string;
}

/** An answer with outcomes as their texts. With neither field, it does not matter. */
export interface Want {
  wanted?: string;
  /** For "none of these": the outcomes that were offered. */
  unwanted?: string[];
}

/** An open question, as a judge is shown it. */
export interface Difference extends Pick<Distinction, 'key' | 'code'> {
  given: readonly string[];
  base: string;
  options: readonly { outcome: string; shown: string; candidates: readonly string[] }[];
}

/** What a judge holds to be the right outcome. It is no answer of the user's, and gives way to one. */
export interface Proposal extends Pick<Distinction, 'key' | 'code'> {
  outcome: string;
  /** The model. */
  by: string;
}
