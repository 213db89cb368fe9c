import { collect } from '../agreement/bags';
import { STATUSES } from '../evidence/examine';
import type { Weight } from '../evidence/kind';
import type { CandidateReports } from '../evidence/reports';
import { assess } from '../evidence/review/review';
import { percent, roundedProbability } from '../support/odds';
import { compareText } from '../support/text';
import type { RankedCandidate } from './ranking';
import type { Entry, UsersWord } from './testimony';

/** A candidate with what each kind of evidence says of it. The weights of all candidates are in one order of kinds. */
export interface Weighed {
  entry: Entry;
  weights: Weight[];
}

interface Sum extends Weighed {
  reports: CandidateReports;
  logOdds: number;
  isOut?: string;
  isRefuted: boolean;
}

/**
 * In log-odds, for each tier and each point of quality that a patch lacks. Tidiness says little of whether a patch is
 * right, so it only parts candidates that are about equally likely: more than this makes the first pick worse.
 */
const QUALITY = { tier: 0.004, point: 0.001 };
/** In log-odds, how far a lower standing stays below a higher one. */
const STANDING_GAP = 0.5;
/** No evidence makes a chance certain. */
const SUREST = 8;

/** The one rule: the evidence is summed in log-odds, and the order follows the sum. */
export function inOrder(group: readonly Weighed[], word: UsersWord): RankedCandidate[] {
  const summed = group.map((weighed) => sum(weighed, word));
  const contenders = summed.filter(({ isOut }) => isOut === undefined);
  group[0]?.weights.forEach((_, kind) => keepStandings(contenders, kind));
  const best = Math.max(...contenders.map(({ logOdds }) => logOdds));
  // A number beside words could not be compared with them.
  const uncalibratedBecause = collect(contenders, ({ weights }) => weights).find(
    (one) => one.uncalibratedBecause,
  )?.uncalibratedBecause;
  const excess = Math.max(0, best - SUREST);

  const ordered = summed.toSorted((a, b) => byMerit(a, b) || compareText(a.entry.id, b.entry.id));
  return ordered.map((own): RankedCandidate => {
    const { entry, weights, reports, isOut, logOdds } = own;
    const probability = isOut === undefined ? roundedProbability(logOdds - excess) : 0;
    const isCalibrated = isOut === undefined && uncalibratedBecause === undefined;
    const twins = group.filter((other) => other.entry !== entry && entry.hash && other.entry.hash === entry.hash);
    const verdict = {
      rank: ordered.findIndex((other) => byMerit(other, own) === 0) + 1,
      probability,
      chance: isOut ?? (isCalibrated ? percent(probability) : inWords(own, contenders)),
      calibrated: isCalibrated,
      uncalibratedBecause: isOut === undefined ? uncalibratedBecause : undefined,
      contends: isOut === undefined,
      refuted: own.isRefuted,
      identicalTo: twins.map((twin) => twin.entry.id),
    };
    const notes = entry.notes.concat(collect(weights, (weight) => weight.notes ?? []));
    // Spreading objects of so many shapes took a twentieth of a batch's time.
    return Object.assign(Object.assign({}, entry, verdict, reports), { notes });
  });
}

function sum({ entry, weights }: Weighed, { dismissed, rejected }: UsersWord): Sum {
  const reports: CandidateReports = { verifierProbability: 0, reasons: [], findings: [] };
  for (const weight of weights) Object.assign(reports, weight.reports);
  const findings = collect(weights, (weight) => weight.reports?.findings ?? []);
  if (entry.status !== 'unreadable')
    Object.assign(
      reports,
      assess(findings, dismissed, {
        breaksTests: !!reports.trial?.broken.length,
        parses: entry.status !== 'breaks-syntax',
        unexamined: collect(weights, (weight) => weight.unexamined ?? []),
      }),
    );
  if (entry.dismissed) reports.dismissed = (reports.dismissed ?? 0) + entry.dismissed;

  const { tier = 1, score = 5 } = reports.quality ?? {};
  const untidiness = QUALITY.tier * (tier - 1) + QUALITY.point * (5 - score);
  const isRejected = entry.hash !== undefined && rejected.has(entry.hash);
  const byEvidence = weights.find(({ isOut }) => isOut !== undefined)?.isOut;
  return {
    entry,
    weights,
    reports,
    logOdds: weights.reduce((total, { logOdds = 0 }) => total + logOdds, 0) - untidiness,
    isOut: entry.status !== 'ranked' ? 'cannot be used' : isRejected ? 'rejected' : byEvidence,
    isRefuted: isRejected || weights.some(({ refutes }) => refutes),
  };
}

/** Moves the candidates of each lower standing down together, so that their own order stays. */
function keepStandings(contenders: readonly Sum[], kind: number): void {
  const standingOf = ({ weights }: Sum): number | undefined => weights[kind]?.standing;
  if (contenders.every((one) => standingOf(one) === undefined)) return;
  const standings = [...new Set(contenders.flatMap((one) => standingOf(one) ?? []))].sort((a, b) => b - a);
  let ceiling = Infinity;
  for (const standing of standings) {
    const peers = contenders.filter((one) => standingOf(one) === standing);
    const excess = Math.max(0, ...peers.map(({ logOdds }) => logOdds - ceiling));
    for (const peer of peers) peer.logOdds -= excess;
    ceiling = Math.min(...peers.map(({ logOdds }) => logOdds)) - STANDING_GAP;
  }
}

function byMerit(first: Sum, second: Sum): number {
  const classOf = ({ entry, isOut }: Sum): number => STATUSES.indexOf(entry.status) + Number(isOut !== undefined);
  const lead = second.logOdds - first.logOdds;
  return classOf(first) - classOf(second) || (Math.abs(lead) < 1e-9 ? 0 : lead);
}

/** Where no number was measured, all that is known is how the candidates compare. */
function inWords(own: Sum, contenders: readonly Sum[]): string {
  if (own.isRefuted) return 'unlikely';
  const rivals = contenders.filter(({ entry }) => entry.hash !== own.entry.hash);
  if (rivals.length === 0) return 'no rival to compare with';
  const behind = Math.max(...rivals.map(({ logOdds }) => logOdds)) - own.logOdds;
  if (behind < 0) return 'likeliest';
  return behind < 0.25 ? 'about as likely' : behind < 1.5 ? 'less likely' : 'much less likely';
}
