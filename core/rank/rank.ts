import { clusterApproaches, commonPlaces } from '../agreement/approaches';
import { roleOf } from '../patch/file-roles';
import { countLines, PatchError, type Patch } from '../patch/model';
import type { SyntaxChecker } from '../repo/syntax';
import { InputError } from '../support/errors';
import { checkCandidateCount, checkIssueSize, checkPatchSize } from '../support/limits';
import type { Control } from '../support/progress';
import { listOf, readable } from '../support/text';
import { editFactsOf, type EditFacts } from '../verify/edit-facts';
import { featuresOf } from '../verify/features';
import { issueTermsOf } from '../verify/issue-terms';
import { probabilityOf, type Score, type Verifier } from '../verify/verifier';
import { examineAll, type Candidate, type Examined } from './examine';
import { STATUSES, type Approach, type ChangedFile, type RankedCandidate, type Ranking } from './ranking';
import { reasonsFor } from './reasons';
import { verdictOf } from './verdict';

export interface RankTools {
  verifier: Verifier;
  syntax: SyntaxChecker;
}

interface Entry {
  examined: Examined;
  /** Absent for a candidate that could not be read. */
  judged?: { facts: EditFacts; score: Score };
}

// Scores this close differ only by the order in which floats were added.
const TIE = 1e-4;
const MOST_RECOVERY_NOTES = 3;

/** The one rule that orders candidates: by status, then by the verifier's score. */
export async function rankCandidates(
  issue: string,
  candidates: readonly Candidate[],
  { verifier, syntax }: RankTools,
  control: Control = {},
): Promise<Ranking> {
  if (candidates.length === 0) throw new InputError('There are no candidates to rank.');
  checkCandidateCount(candidates.length);
  checkIssueSize(issue);
  for (const { id, patch } of candidates) if (typeof patch === 'string') checkPatchSize(id, patch.length);

  const examined = await examineAll(candidates, syntax, control);
  control.onProgress?.('Scoring');
  const entries = inRankOrder(await judge(issue, examined, verifier, control.signal));
  const group = entries.flatMap((entry) => (entry.judged ? [{ id: entry.examined.id, ...entry.judged }] : []));
  const approaches = clusterApproaches(group.map(({ facts }) => facts.fingerprint)).map((members, index) => ({
    label: labelOf(index),
    members: members.flatMap((member) => group[member] ?? []),
  }));

  const ranked = entries.map(({ examined: own, judged, rank }): RankedCandidate => {
    const approach = approaches.find(({ members }) => members.some(({ facts }) => facts === judged?.facts));
    const isRanked = judged && own.status === 'ranked';
    const rivals = group.map(({ facts }) => facts).filter((facts) => facts !== judged?.facts);
    const allies = approach?.members.map(({ facts }) => facts) ?? [];
    const uncalibratedBecause = isRanked ? whyUncalibrated(judged.facts, rivals.length, verifier) : undefined;
    return {
      id: own.id,
      rank,
      probability: isRanked ? Number(probabilityOf(judged.score.logit).toFixed(5)) : 0,
      calibrated: !!isRanked && uncalibratedBecause === undefined,
      uncalibratedBecause,
      status: own.status,
      error: own.problem && readable(own.problem.message),
      errorLine: own.problem instanceof PatchError ? own.problem.line : undefined,
      checked: own.checked,
      recovered: own.recoveries.length > 0,
      hash: own.hash,
      identicalTo: examined.filter((other) => other !== own && own.hash && other.hash === own.hash).map(({ id }) => id),
      approach: approach?.label,
      reasons: isRanked ? reasonsFor(judged.score, { mine: judged.facts, rivals, allies }) : [],
      notes: [...own.notes, ...recoveryNotes(own), ...strayNote(own, examined)],
      findings: own.findings,
      files: own.patch ? changedFiles(own.patch) : [],
    };
  });

  return {
    candidates: ranked,
    approaches: approaches.map(({ label, members }): Approach => ({
      label,
      places: commonPlaces(members.map(({ facts }) => facts.edit)),
      candidates: members.map(({ id }) => id),
    })),
    ...verdictOf(ranked),
    notes: [],
    verifier: verifier.info,
    device: verifier.device,
  };
}

/** Scores every readable candidate. One that does not apply still counts as a vote for its approach. */
async function judge(issue: string, examined: Examined[], verifier: Verifier, signal?: AbortSignal): Promise<Entry[]> {
  const terms = issueTermsOf(issue);
  const factsByHash = new Map<string, EditFacts>();
  // A fixed order makes the result independent of the order given, to the last bit.
  const ordered = examined.toSorted((a, b) => compareText(a.hash ?? '', b.hash ?? '') || compareText(a.id, b.id));
  const readableOnes = ordered.flatMap((candidate) => {
    const { patch, hash } = candidate;
    if (!patch || !hash) return [];
    const facts = factsByHash.get(hash) ?? editFactsOf(patch, terms);
    factsByHash.set(hash, facts);
    return [{ candidate, facts: { ...facts } }];
  });
  const scores = await verifier.score(
    featuresOf(
      readableOnes.map(({ facts }) => facts),
      terms,
    ),
    signal,
  );
  return examined.map((candidate) => {
    const index = readableOnes.findIndex((one) => one.candidate === candidate);
    const [facts, score] = [readableOnes[index]?.facts, scores[index]];
    return { examined: candidate, judged: facts && score && { facts, score } };
  });
}

function inRankOrder(entries: readonly Entry[]): (Entry & { rank: number })[] {
  const tier = ({ examined }: Entry): number => STATUSES.indexOf(examined.status);
  const logit = ({ judged }: Entry): number => judged?.score.logit ?? 0;
  const ranked: (Entry & { rank: number })[] = [];
  for (const entry of entries.toSorted((a, b) => tier(a) - tier(b) || logit(b) - logit(a))) {
    const previous = ranked.at(-1);
    const isTied = previous && tier(previous) === tier(entry) && logit(previous) - logit(entry) < TIE;
    if (isTied && entry.judged) entry.judged.score.logit = logit(previous);
    ranked.push({ ...entry, rank: isTied ? previous.rank : ranked.length + 1 });
  }
  return ranked.sort((a, b) => a.rank - b.rank || compareText(a.examined.id, b.examined.id));
}

function compareText(first: string, second: string): number {
  return first < second ? -1 : Number(first > second);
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
