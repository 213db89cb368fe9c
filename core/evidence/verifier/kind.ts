import { clusterApproaches, commonPlaces } from '../../agreement/approaches';
import { countLines } from '../../patch/model';
import { roundedProbability } from '../../support/odds';
import { listOf } from '../../support/text';
import type { Examined } from '../examine';
import type { EvidenceKind } from '../kind';
import type { Approach, GroupReports } from '../reports';
import { adaptationFor, adaptedBy, adaptedLogOdds, followsTaste, type Traits } from './adaptation';
import { SHIPPED_CALIBRATION } from './calibration';
import { describeVerifier } from './describe';
import type { EditFacts } from './edit-facts';
import { verifierInput } from './facts';
import { reasonsFor, type Reason } from './reasons';
import type { Score } from './verifier';

export interface Scored {
  /** Calibrated, and adapted to the user's decisions. */
  logOdds: number;
  /** The model's own. */
  probability: number;
  reasons: Reason[];
  uncalibratedBecause?: string;
  /** The number of its approach. */
  approach: number;
}

export interface ScoredGroup extends Pick<GroupReports, 'adapted' | 'verifier' | 'device'> {
  /** For each approach, what most of its candidates change. */
  places: string[][];
  notes: string[];
}

export const BY_TASTE = 'the order follows your preferences, which no tests have weighed';

/** The groupwise model. Its log-odds are the start that every other kind of evidence adds to. */
export const verifier: EvidenceKind<ScoredGroup, Scored> = {
  name: 'verifier',

  async gather({ issue, candidates, tools: { verifier: model }, request }, { soFar }) {
    const reviewed = new Map(soFar().map((one) => [one.id, one]));
    const { facts, features } = verifierInput(issue, candidates, ({ id }) => reviewed.get(id)?.findings);
    const scores = levelled(await model.score(features, { explain: !request.scoresOnly, signal: request.signal }));
    const group = [...facts].flatMap(([own, mine], at) => (scores[at] ? { own, mine, score: scores[at] } : []));
    const approaches = clusterApproaches(group.map(({ mine }) => mine.fingerprint)).map((members) =>
      members.flatMap((member) => group[member]?.mine ?? []),
    );

    const { adaptation, notes } = await adaptationFor(request.adaptations, model.info.id);
    const shipped = model.isShipped || request.isLikeShipped ? SHIPPED_CALIBRATION : undefined;
    const usable = group.filter(({ own }) => own.status === 'ranked');
    const traits = usable.map(({ own, score }) => traitsOf(own, score, reviewed.get(own.id)?.quality?.score));
    const logOdds = adaptedLogOdds(traits, adaptation?.layer ?? {}, shipped);
    const measured = adaptation?.layer.calibration || !shipped ? model.info.languages : shipped.languages;
    const byTaste = adaptation && followsTaste(adaptation.layer) ? BY_TASTE : undefined;

    const of = new Map<string, Scored>();
    for (const member of group) {
      const { own, mine, score } = member;
      const approach = approaches.findIndex((members) => members.includes(mine));
      const rivals = group.flatMap((other) => (other === member ? [] : other.mine));
      const isUsable = own.status === 'ranked';
      const isExplained = isUsable && !request.scoresOnly;
      of.set(own.id, {
        logOdds: logOdds[usable.indexOf(member)] ?? score.logit,
        probability: isUsable ? roundedProbability(score.logit) : 0,
        reasons: isExplained ? reasonsFor(score, { mine, rivals, allies: approaches[approach] ?? [] }) : [],
        uncalibratedBecause: whyUncalibrated(mine, rivals.length, measured) ?? byTaste,
        approach,
      });
    }
    const places = approaches.map((members) => commonPlaces(members.map(({ edit }) => edit)));
    const adapted = adaptation && adaptedBy(adaptation);
    return { ofGroup: { places, notes, adapted, verifier: model.info, device: model.device }, of };
  },

  weigh(own) {
    if (!own) return {};
    const { logOdds, probability, reasons, uncalibratedBecause, approach } = own;
    const reports = { verifierProbability: probability, reasons, approach: labelOf(approach) };
    return { logOdds, uncalibratedBecause, reports };
  },

  report({ ofGroup: { places, ...reports } }, candidates) {
    const approaches = places.map((own, index): Approach => {
      const label = labelOf(index);
      return { label, places: own, candidates: candidates.flatMap((one) => (one.approach === label ? one.id : [])) };
    });
    return { ...reports, approaches };
  },

  describe: describeVerifier,
};

/** Scores this close differ only by the order in which floats were added. */
function levelled(scores: Score[]): Score[] {
  const descending = scores.toSorted((a, b) => b.logit - a.logit);
  descending.forEach((score, index) => {
    const above = descending[index - 1];
    if (above && above.logit - score.logit < 1e-4) score.logit = above.logit;
  });
  return scores;
}

function traitsOf({ hash, maker, patch }: Examined, { logit }: Score, quality: number | undefined): Traits {
  const files = patch?.files ?? [];
  return { hash, maker, logOdds: logit, quality, lines: countLines(files, '+') + countLines(files, '-') };
}

/** A, B, … Z, AA, AB … */
function labelOf(index: number): string {
  return (index >= 26 ? labelOf(Math.floor(index / 26) - 1) : '') + String.fromCharCode(65 + (index % 26));
}

function whyUncalibrated({ languages }: EditFacts, rivals: number, measured: readonly string[]): string | undefined {
  if (rivals === 0) return 'there is no rival to compare it with';
  const unmeasured = languages.length ? languages.filter((name) => !measured.includes(name)) : ['this kind of file'];
  return unmeasured.length ? `the chances were not measured on ${listOf(unmeasured)}` : undefined;
}
