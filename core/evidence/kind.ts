import type { Models } from '../llm/models';
import type { Store } from '../store/store';
import type { TrialOptions } from '../checkout/options';
import type { Control } from '../support/progress';
import type { Answer, Difference, Distinction, Proposal } from './distinction';
import type { Examined } from './examine';
import type { JudgeRequest } from './judges/judgement';
import type { Prober } from './probes/prober-role';
import type { ProbeOptions } from './probes/request';
import type { CandidateReports, GroupReports, Shown, ShownCandidate } from './reports';
import type { Criterion } from './review/finding';
import type { ReviewTools } from './review/inspect';
import type { Section } from './section';
import type { Verifier } from './verifier/verifier';

export interface RankTools extends ReviewTools {
  verifier: Verifier;
  /** For a prober. */
  models?: Models;
}

/** Which evidence is wanted beyond that which is always gathered. */
export interface EvidenceRequest extends Control {
  /** Runs the candidates' code. Set it only on the user's explicit request. */
  trial?: TrialOptions;
  /** Sends the issue, the patches and code to a language model. The grader may run the trial's test command again. */
  judge?: JudgeRequest;
  probe?: ProbeOptions;
  /** A trainer's, in place of the model that `probe` names. */
  prober?: Prober;
  /** Their inputs are run again whenever probes are. */
  answers?: readonly Answer[];
  /** The ids of other issues' questions. None is given again, so that an answer cannot reach the wrong issue. */
  takenQuestions?: ReadonlySet<string>;
  /** Where the judge keeps its traces, and finds the generator's. */
  store?: Store;
  /** Where the layers fitted to the user's decisions are kept. */
  adaptations?: Store;
  /** Leaves the slow check of types to a later ranking. */
  defersTypes?: boolean;
  /** Leaves out the reasons, which cost a run of the verifier each. */
  scoresOnly?: boolean;
  /** The verifier was trained as the shipped one was, so the shipped calibration suits it. */
  isLikeShipped?: boolean;
}

export interface Group<Tools = RankTools> {
  issue: string;
  /** In a fixed order, so that no result depends on the order in which they were given. */
  candidates: readonly Examined[];
  tools: Tools;
  request: EvidenceRequest;
}

/** What a kind of evidence saw. Both parts are plain data, as they are stored. */
export interface Observed<OfGroup, OfCandidate> {
  ofGroup: OfGroup;
  /** By id. For a candidate that is not here, the evidence is missing. */
  of: ReadonlyMap<string, OfCandidate>;
  /** It comes from an earlier ranking of the case. */
  isKept?: boolean;
}

/** What one kind of evidence says of one candidate. */
export interface Weight {
  /** Added to its log-odds of being right. */
  logOdds?: number;
  /** Whatever else is known, a candidate stays below every rival to which this kind gives a higher standing. */
  standing?: number;
  /** Running it, a judge or the user has shown it to be wrong. Reading alone never does. */
  refutes?: boolean;
  /** It is no contender, and these few words say why. */
  isOut?: string;
  /** Why the sum is no longer a measured chance. */
  uncalibratedBecause?: string;
  /** The criteria of quality on which its silence means nothing. */
  unexamined?: Criterion[];
  /** Its fields in the JSON. Findings are added to those of other kinds. */
  reports?: Partial<CandidateReports>;
  notes?: string[];
}

/** A kind of evidence. Only `gather` may read, run or ask anything: the rest are pure functions of what it returned. */
export interface EvidenceKind<OfGroup = unknown, OfCandidate = unknown> {
  name: string;
  /** Without it, the kind is gathered for every ranking. */
  isAskedFor?(request: EvidenceRequest): boolean;
  /** `soFar` and `differences` are by the kinds that come before it. `earlier` is what still holds of its last gathering. */
  gather(
    group: Group,
    known: { soFar: () => ShownCandidate[]; differences: () => Difference[]; earlier?: Observed<OfGroup, OfCandidate> },
  ): Promise<Observed<OfGroup, OfCandidate>>;
  /** All that it depends on besides a patch and its base. A kind that has this is kept for as long as that holds. */
  restsOn?(group: Group, earlier?: OfGroup): Promise<string>;
  weigh(own: OfCandidate | undefined, observed: Observed<OfGroup, OfCandidate>): Weight;
  /** What the user may be asked about. */
  distinctions?(observed: Observed<OfGroup, OfCandidate>): Distinction[];
  /** Its own answers to open questions. */
  proposals?(observed: Observed<OfGroup, OfCandidate>): Proposal[];
  /** Its fields in the ranking's JSON, once the candidates are in order. */
  report?(
    observed: Observed<OfGroup, OfCandidate>,
    candidates: readonly ShownCandidate[],
  ): Partial<GroupReports> & { notes?: string[] };
  describe(shown: Shown, observed: Observed<OfGroup, OfCandidate>): Section | undefined;
  /** What to show where it was not gathered, so that nobody takes silence for a pass. */
  describeMissing?(shown: Shown): Section | undefined;
}
