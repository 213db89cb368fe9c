import type { GroupReports, ShownCandidate } from '../evidence/reports';
import type { Section } from '../evidence/section';
import type { FilePatch } from '../patch/model';

// These types are the JSON that `patchjury rank` prints. Add to them freely; never rename or remove a field.

export interface Ranking extends GroupReports {
  /** Best first. */
  candidates: RankedCandidate[];
  /** The outcome in a sentence or two. */
  summary: string;
  /** Different patches share the first rank. */
  tossUp: boolean;
  /** No candidate can be used, or every contender is refuted. */
  noneLooksRight: boolean;
  notes: string[];
  /** Those still open, most telling first. Absent unless probes or tests ran. */
  questions?: Question[];
  /** In the order in which they were answered. */
  answered?: AnsweredQuestion[];
  /** What each kind of evidence shows, as plain rows. Empty in a batch. */
  evidence: Section[];
}

export interface RankedCandidate extends ShownCandidate {
  /** Tied and identical candidates share a rank, and the next rank skips accordingly. */
  rank: number;
  /** What to show for `probability`: a percentage where it is calibrated, and otherwise a few words. */
  chance: string;
  /** False if it cannot be used, changes no code or was rejected. It is then never recommended. */
  contends: boolean;
  /** Running it, a judge or the user has shown it to be wrong. */
  refuted: boolean;
  calibrated: boolean;
  uncalibratedBecause?: string;
  /** What it does, in one line from its key hunk. Absent if it could not be read. */
  does?: string;
  error?: string;
  /** The line of the patch that the error is about. */
  errorLine?: number;
  /** Whether it was tried against files. False means "not checked", never "applies". */
  checked: boolean;
  /** The reader worked around a fault in the patch. The notes say which. */
  recovered: boolean;
  identicalTo: string[];
  /** The model or agent that wrote it, going by its header or its name. */
  maker?: string;
  notes: string[];
  files: ChangedFile[];
}

/** One input on which candidates differ. Its text is untrusted. */
export interface Question {
  id: string;
  code: string;
  /** A whole probe file whose last statement is `code`, and a plain name for it. Absent for a candidate's test. */
  script?: string;
  file?: string;
  /** The statements before `code` that a reader needs. */
  given?: string[];
  /** What the base does. */
  base: string;
  /** `shown` and `baseShown` are cut around the difference where they are long. */
  baseShown: string;
  /** `proposedBy` is the judge that holds this outcome right. */
  options: {
    id: string;
    outcome: string;
    shown: string;
    message?: string;
    proposedBy?: string;
    candidates: string[];
  }[];
}

export interface AnsweredQuestion extends Question {
  /** An option's id, `none` or `any`. */
  answer: string;
  /** The outcome that was chosen. */
  wanted?: string;
}

export interface ChangedFile {
  path: string;
  oldPath?: string;
  change: FilePatch['kind'];
  added: number;
  removed: number;
}
