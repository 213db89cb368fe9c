import { clusterApproaches, commonPlaces } from '../agreement/approaches';
import { checkJudgeRequest } from '../evidence/judges/consult';
import type { JudgeRequest } from '../evidence/judges/judgement';
import { roleOf } from '../patch/file-roles';
import { countLines, PatchError, type Patch } from '../patch/model';
import type { Assessment } from '../evidence/review/assessment';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { checkCandidateCount, checkIssueSize, checkPatchSize } from '../support/limits';
import type { Control } from '../support/progress';
import { listOf, readable } from '../support/text';
import type { CandidateTrial, TrialResult } from '../evidence/tests/report';
import type { TrialOptions } from '../checkout/options';
import { runTrial } from '../evidence/tests/trial';
import type { EditFacts } from '../evidence/verifier/edit-facts';
import { probabilityOf } from '../support/odds';
import { type Verifier } from '../evidence/verifier/verifier';
import { adaptationFor, adaptedBy, adaptedLogOdds, followsTaste, type Layer } from '../evidence/verifier/adaptation';
import { gatherEvidence } from '../evidence/verifier/facts';
import { examineAll, type Candidate, type Examined } from '../evidence/examine';
import type { ReviewTools } from '../evidence/review/inspect';
import { judge, type Judged } from '../evidence/verifier/score';
import { inRankOrder } from './order';
import type { ChangedFile, RankedCandidate, Ranking } from './ranking';
import type { Approach } from '../evidence/reports';
import { reasonsFor } from '../evidence/verifier/reasons';
import { withSecondOpinion, type Entry } from './second-opinion';
import { gistOf } from '../agreement/gist';
import { describeVerifier } from '../evidence/verifier/describe';
import { describeReview } from '../evidence/review/describe';
import { describeTests } from '../evidence/tests/describe';
import { describeJudges } from '../evidence/judges/describe';
import { percent, verdictOf } from './headline';

export interface RankTools extends ReviewTools {
  verifier: Verifier;
}

export interface RankOptions extends Control {
  /** Fingerprints of findings to leave out. */
  dismissed?: ReadonlySet<string>;
  trial?: TrialOptions;
  judge?: JudgeRequest;
  /** Where the judge keeps its traces, and finds the generator's. */
  store?: Store;
  /** Where the layers fitted to the user's decisions are kept. Without it the verifier ranks alone. */
  adaptations?: Store;
}

const MOST_RECOVERY_NOTES = 3;
const BY_TASTE = 'the order follows your preferences, which no tests have weighed';
const WITH_VOTES = "the weight of the judge's votes was not fitted to this model";

/** Gathers all the evidence on a group of candidates, and puts them in order. */
export async function rankCandidates(
  issue: string,
  candidates: readonly Candidate[],
  tools: RankTools,
  options: RankOptions = {},
): Promise<Ranking> {
  if (candidates.length === 0) throw new InputError('There are no candidates to rank.');
  checkCandidateCount(candidates.length);
  checkIssueSize(issue);
  if (options.judge) checkJudgeRequest(options.judge);
  for (const { id, patch } of candidates) if (typeof patch === 'string') checkPatchSize(id, patch.length);

  const { verifier } = tools;
  const origin = candidates[0]?.bases[0]?.origin;
  // Git reads the repository while the patches are applied and parsed.
  if (origin?.commit) void tools.sources.read(origin.root, origin.commit);
  const examined = await examineAll(candidates, tools.syntax, options);
  const trial = options.trial && (await tryAll(examined, options.trial, options));
  const { dismissed = new Set<string>() } = options;
  const evidence = await gatherEvidence(examined, { issue, dismissed, trial }, tools, options);
  const { assessments } = evidence;
  const judgements = await judge(evidence, verifier, { signal: options.signal });

  const { adaptation, notes } = await adaptationFor(options.adaptations, verifier.info.id);
  const adapted = adaptation && adapt(judgements, assessments, adaptation.layer);
  const byTaste = adaptation && followsTaste(adaptation.layer) ? BY_TASTE : undefined;

  const embedded = inRankOrder(
    examined.map((own): Entry & { judged?: Judged } => {
      const [judged, assessment, tried] = [
        judgements.get(own),
        assessments.get(own),
        trial?.candidates.get(own.id)?.trial,
      ];
      const logOdds = adapted?.get(own) ?? judged?.score.logit ?? 0;
      return {
        ...own,
        own,
        judged,
        assessment,
        tried,
        logOdds,
        quality: assessment?.quality,
        standing: tried?.standing ?? 0,
      };
    }),
  );
  const opinion = options.judge && (await withSecondOpinion(issue, embedded, options.judge, { ...options, dismissed }));
  const entries = opinion?.entries ?? embedded;
  const group = entries.flatMap(({ id, judged }) => (judged ? [{ id, ...judged }] : []));
  const approaches = clusterApproaches(group.map(({ facts }) => facts.fingerprint)).map((members, index) => ({
    label: labelOf(index),
    members: members.flatMap((member) => group[member] ?? []),
  }));

  const ranked = entries.map(({ own, judged, assessment, tried, judgement, logOdds, rank }): RankedCandidate => {
    const approach = approaches.find(({ members }) => members.some(({ facts }) => facts === judged?.facts));
    const isRanked = judged && own.status === 'ranked';
    const rivals = group.map(({ facts }) => facts).filter((facts) => facts !== judged?.facts);
    const allies = approach?.members.map(({ facts }) => facts) ?? [];
    const hasVotes = judgement?.effect !== undefined;
    const uncalibratedBecause = isRanked
      ? (whyUncalibrated(judged.facts, rivals.length, verifier) ?? (hasVotes ? WITH_VOTES : byTaste))
      : undefined;
    return {
      id: own.id,
      rank,
      probability: isRanked ? roundedProbability(logOdds) : 0,
      verifierProbability: isRanked ? roundedProbability(judged.score.logit) : 0,
      chance: uncalibratedBecause ? 'about as likely as the first' : percent(probabilityOf(logOdds)),
      does:
        own.patch &&
        judged &&
        gistOf(
          own.patch,
          judged.facts.edit,
          rivals.map(({ edit }) => edit),
        ),
      calibrated: !!isRanked && uncalibratedBecause === undefined,
      uncalibratedBecause,
      status: own.status,
      error: own.problem && readable(own.problem.message),
      errorLine: own.problem instanceof PatchError ? own.problem.line : undefined,
      checked: own.checked,
      recovered: own.recoveries.length > 0,
      hash: own.hash,
      identicalTo: examined.filter((other) => other !== own && own.hash && other.hash === own.hash).map(({ id }) => id),
      maker: own.maker,
      approach: approach?.label,
      reasons: isRanked ? reasonsFor(judged.score, { mine: judged.facts, rivals, allies }) : [],
      notes: [...own.notes, ...recoveryNotes(own), ...strayNote(own, examined)],
      findings: [],
      ...assessment,
      trial: tried ?? (trial && notRun()),
      judgement,
      files: own.patch ? changedFiles(own.patch) : [],
    };
  });

  const shown = {
    candidates: ranked,
    approaches: approaches.map(({ label, members }): Approach => ({
      label,
      places: commonPlaces(members.map(({ facts }) => facts.edit)),
      candidates: members.map(({ id }) => id),
    })),
    ...verdictOf(ranked, byTaste !== undefined),
    notes,
    adapted: adaptation && adaptedBy(adaptation),
    trial: trial?.report,
    judge: opinion?.report,
    verifier: verifier.info,
    device: verifier.device,
  };
  const describers = [describeVerifier, describeReview, describeTests, describeJudges];
  return { ...shown, evidence: describers.flatMap((describe) => describe(shown) ?? []) };
}

function adapt(
  judgements: ReadonlyMap<Examined, Judged>,
  assessments: ReadonlyMap<Examined, Assessment>,
  layer: Layer,
): Map<Examined, number | undefined> {
  const usable = [...judgements].filter(([{ status }]) => status === 'ranked');
  const traits = usable.map(([own, { score }]) => ({
    hash: own.hash,
    maker: own.maker,
    logOdds: score.logit,
    quality: assessments.get(own)?.quality.score,
    lines: countLines(own.patch?.files ?? [], '+') + countLines(own.patch?.files ?? [], '-'),
  }));
  const logOdds = adaptedLogOdds(traits, layer);
  return new Map(usable.map(([own], index) => [own, logOdds[index]]));
}

function roundedProbability(logOdds: number): number {
  return Number(probabilityOf(logOdds).toFixed(5));
}

function tryAll(examined: readonly Examined[], options: TrialOptions, control: Control): Promise<TrialResult> {
  const runnable = examined.flatMap(({ id, hash, fitted, status }) =>
    fitted && hash && status === 'ranked' ? { id, hash, base: fitted.base.origin, changes: fitted.changes } : [],
  );
  return runTrial(runnable, options, control);
}

function notRun(): CandidateTrial {
  return {
    outcome: 'not-run',
    summary: 'not run',
    standing: 0,
    fixed: [],
    broken: [],
    stillFailing: [],
    skipped: [],
    flaky: [],
  };
}

/** A, B, … Z, AA, AB … */
function labelOf(index: number): string {
  return (index >= 26 ? labelOf(Math.floor(index / 26) - 1) : '') + String.fromCharCode(65 + (index % 26));
}

function whyUncalibrated({ languages }: EditFacts, rivalCount: number, { info }: Verifier): string | undefined {
  if (rivalCount === 0) return 'there is no rival to compare it with';
  const unmeasured = languages.length
    ? languages.filter((name) => !info.languages.includes(name))
    : ['this kind of file'];
  return unmeasured.length ? `the verifier was not measured on ${listOf(unmeasured)}` : undefined;
}

export function recoveryNotes({ recoveries }: Pick<Examined, 'recoveries'>): string[] {
  const notes = recoveries.map(({ message, line }) => `Recovered at line ${line}: ${readable(message)}.`);
  const more = notes.length - MOST_RECOVERY_NOTES;
  return more > 1 ? [...notes.slice(0, MOST_RECOVERY_NOTES), `Recovered in ${more} more places.`] : notes;
}

function strayNote(own: Examined, all: readonly Examined[]): string[] {
  // Two agents that both leave a `reproduce.py` have not worked on the same code.
  const pathsOf = ({ patch }: Examined): string[] => {
    const kept = patch?.files.filter((file) => roleOf(file) !== 'scratch') ?? [];
    return (kept.length ? kept : (patch?.files ?? [])).flatMap((file) => [file.path, file.oldPath]);
  };
  const rivals = all.filter((other) => other !== own && other.patch);
  const paths = new Set(pathsOf(own));
  if (!own.patch || !rivals.length || rivals.some((rival) => pathsOf(rival).some((path) => paths.has(path)))) return [];
  return ['It shares no file with the other candidates: perhaps it is for another task.'];
}

function changedFiles(patch: Patch): ChangedFile[] {
  return patch.files.map((file) => ({
    path: readable(file.path),
    oldPath: file.oldPath === file.path ? undefined : readable(file.oldPath),
    change: file.kind,
    added: countLines([file], '+'),
    removed: countLines([file], '-'),
  }));
}
