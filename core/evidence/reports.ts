import type { DeviceReport } from '../inference/session';
import type { Status } from './examine';
import type { Judgement, JudgeReport } from './judges/judgement';
import type { Behaviour } from './probes/report';
import type { Quality, SymbolImpact } from './review/assessment';
import type { Finding } from './review/finding';
import type { CandidateTrial, TrialReport } from './tests/report';
import type { AdaptedBy } from './verifier/adaptation';
import type { Reason } from './verifier/reasons';
import type { VerifierInfo } from './verifier/verifier';

// The fields of a ranking's JSON that kinds of evidence fill. A new kind needs none: its section is in the JSON too.

export interface GroupReports {
  approaches: Approach[];
  trial?: TrialReport;
  /** In the editor: the check of types is still to come. */
  awaitsTypes?: boolean;
  /** Absent unless probes ran. */
  behaviour?: Behaviour;
  /** Absent if no language model was asked. Of two judges, the one that was asked last. */
  judge?: JudgeReport;
  /** The judge of the other kind, where both have judged. */
  earlierJudge?: JudgeReport;
  /** Absent unless a layer fitted to the user's decisions was used. */
  adapted?: AdaptedBy;
  verifier: VerifierInfo;
  device: DeviceReport;
}

export interface CandidateReports {
  /** The embedded verifier's own figure. 0 unless the status is `ranked`. */
  verifierProbability: number;
  /** The label of one of the ranking's approaches. */
  approach?: string;
  reasons: Reason[];
  /** Gravest first, without the dismissed ones. */
  findings: Finding[];
  dismissed?: number;
  /** Absent for a candidate that could not be read, or does not parse. */
  quality?: Quality;
  impact?: SymbolImpact[];
  /** Absent if no tests or checks were run on the group. */
  trial?: CandidateTrial;
  /** Absent unless a judge ran and the candidate is usable. */
  judgement?: Judgement;
  /** How many of the user's answers it fits and goes against. Absent if it was run on none. */
  answers?: { fits: number; fails: number };
}

export interface Approach {
  label: string;
  /** The definitions or files that most of its candidates change. */
  places: string[];
  candidates: string[];
}

export interface ShownCandidate extends CandidateReports {
  id: string;
  /** Equal for identical candidates. */
  hash?: string;
  status: Status;
  /** That it fixes the issue, from all the evidence. The order follows it. 0 unless it is a contender. */
  probability: number;
}

/** As much of a ranking as a kind of evidence may read. */
export interface Shown extends GroupReports {
  /** Best first. */
  candidates: ShownCandidate[];
  /** The questions that the user has answered, each with the outcome that was chosen, if one was. */
  answered?: { id: string; wanted?: string }[];
}
