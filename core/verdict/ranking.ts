import type { DeviceReport } from '../inference/session';
import type { Judgement, JudgeReport } from '../evidence/judges/judgement';
import type { FilePatch } from '../patch/model';
import type { Quality, SymbolImpact } from '../evidence/review/assessment';
import type { Finding } from '../evidence/review/finding';
import type { CandidateTrial, TrialReport } from '../evidence/tests/report';
import type { Status } from '../evidence/examine';
import type { AdaptedBy } from '../evidence/verifier/adaptation';
import type { Reason } from '../evidence/verifier/reasons';
import type { VerifierInfo } from '../evidence/verifier/verifier';

// These types are the JSON that `patchjury rank` prints. Add to them freely; never rename or remove a field.

export interface Ranking {
  /** Best first. */
  candidates: RankedCandidate[];
  approaches: Approach[];
  /** The outcome in a sentence or two. */
  summary: string;
  /** The best candidate is not clearly ahead of the best one that differs from it. */
  tossUp: boolean;
  noneLooksRight: boolean;
  notes: string[];
  trial?: TrialReport;
  /** Absent if no language model was asked. */
  judge?: JudgeReport;
  /** Absent unless a layer fitted to the user's decisions was used. */
  adapted?: AdaptedBy;
  verifier: VerifierInfo;
  device: DeviceReport;
}

export interface RankedCandidate {
  id: string;
  /** Tied and identical candidates share a rank, and the next rank skips accordingly. */
  rank: number;
  /** That it fixes the issue. 0 unless the status is `ranked`. */
  probability: number;
  /** The embedded verifier's own figure, where a judge's votes or the user's layer have changed `probability`. */
  verifierProbability?: number;
  calibrated: boolean;
  uncalibratedBecause?: string;
  status: Status;
  error?: string;
  /** The line of the patch that the error is about. */
  errorLine?: number;
  /** Whether it was tried against files. False means "not checked", never "applies". */
  checked: boolean;
  /** The reader worked around a fault in the patch. The notes say which. */
  recovered: boolean;
  /** Equal for identical candidates. */
  hash?: string;
  identicalTo: string[];
  /** The model or agent that wrote it, going by its header or its name. */
  maker?: string;
  /** The label of one of the ranking's approaches. */
  approach?: string;
  reasons: Reason[];
  notes: string[];
  /** Gravest first, without the dismissed ones. */
  findings: Finding[];
  dismissed?: number;
  /** Absent for a candidate that could not be read. */
  quality?: Quality;
  impact?: SymbolImpact[];
  /** Absent if no tests or checks were asked for. */
  trial?: CandidateTrial;
  /** Absent unless a judge ran and the candidate is usable. */
  judgement?: Judgement;
  files: ChangedFile[];
}

export interface Approach {
  label: string;
  /** The definitions or files that most of its candidates change. */
  places: string[];
  candidates: string[];
}

export interface ChangedFile {
  path: string;
  oldPath?: string;
  change: FilePatch['kind'];
  added: number;
  removed: number;
}
