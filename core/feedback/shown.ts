import { missedBy } from '../evidence/tests/weights';
import { provenanceOf } from '../patch/provenance';
import type { FileChange } from '../patch/tree';
import type { RankedCandidate, Ranking } from '../verdict/ranking';
import type { Store } from '../store/store';
import { sha256 } from '../support/hash';
import { encodeExactly } from '../support/text';
import type { CandidateTrial } from '../evidence/tests/report';
import type { Shown, ShownCandidate } from './decision';
import { storeChanges } from './edits';

const MOST_TESTS_NAMED = 5;

export interface SeenPatch {
  text: string;
  /** Absent if it fits no files. */
  changes?: FileChange[];
  /** The commit that it starts from. */
  base?: string;
}

/** A ranking with its patches, ready to be recorded. */
export interface Seen {
  issue: string;
  time: string;
  ranking: Ranking;
  base?: string;
  patches: ReadonlyMap<string, SeenPatch>;
  /** By id, what each did on the inputs that have an answer. */
  outcomes?: ReadonlyMap<string, Record<string, string>>;
  /** The hashes of the candidates that were opened. Absent where that cannot be known. */
  opened?: ReadonlySet<string>;
}

/** The same however the text was wrapped or saved. */
export function issueKey(issue: string): string {
  return sha256(issue.normalize().replace(/\s+/g, ' ').trim()).slice(0, 16);
}

/** Without an issue, only the same candidates make the same question. */
export function roundOf(issue: string, { candidates }: Pick<Ranking, 'candidates'>, base: string | undefined): string {
  const question = issue.trim() === '' ? candidates.map(({ hash }) => hash).sort() : issueKey(issue);
  return sha256(JSON.stringify([question, base])).slice(0, 16);
}

export async function storeShown(blobs: Store, seen: Seen): Promise<Shown> {
  const { issue, time, ranking, base } = seen;
  const candidates: ShownCandidate[] = [];
  for (const candidate of ranking.candidates) candidates.push(await storeCandidate(blobs, candidate, seen));
  return {
    time,
    issue: await blobs.putBlob(encodeExactly(issue)),
    round: roundOf(issue, ranking, base),
    base,
    candidates,
    testCommand: ranking.trial?.options.test,
    models: {
      verifier: ranking.verifier.id,
      featureVersion: ranking.verifier.featureVersion,
      judge: ranking.judge?.ran ? ranking.judge.model : undefined,
    },
  };
}

async function storeCandidate(blobs: Store, candidate: RankedCandidate, seen: Seen): Promise<ShownCandidate> {
  const { id, hash, status, rank, probability, quality, judgement, findings, files, trial } = candidate;
  const patch = hash === undefined ? undefined : seen.patches.get(id);
  return {
    id,
    hash,
    status,
    rank,
    probability,
    verifierProbability: candidate.verifierProbability,
    quality,
    votes: judgement?.votes,
    grade: judgement?.grade?.score,
    findings: findings.map(({ rule, severity }) => ({ rule, severity })),
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
    tests: trial && testsOf(trial),
    outcomes: seen.outcomes?.get(id),
    behavesLike: behavingLike(id, seen.ranking),
    opened: seen.opened?.has(hash ?? ''),
    maker: candidate.maker,
    cost: patch && provenanceOf(patch.text)?.cost,
    model: patch && provenanceOf(patch.text)?.model,
    base: patch?.base === seen.base ? undefined : patch?.base,
    given: patch && sha256(encodeExactly(patch.text)),
    edit:
      patch &&
      (patch.changes
        ? await storeChanges(blobs, patch.changes)
        : { patch: await blobs.putBlob(encodeExactly(patch.text)) }),
  };
}

function behavingLike(id: string, { behaviour, candidates }: Ranking): string[] | undefined {
  const alike = behaviour?.relevant ? behaviour.alike.find((ids) => ids.includes(id)) : undefined;
  return (
    alike && candidates.flatMap((rival) => (rival.id !== id && alike.includes(rival.id) ? (rival.hash ?? []) : []))
  );
}

export function testsOf(trial: CandidateTrial): ShownCandidate['tests'] {
  const { outcome, summary, standing, checksOnly } = trial;
  return {
    outcome,
    summary,
    standing,
    fixed: trial.fixed.length,
    broken: trial.broken.length,
    stillFailing: trial.stillFailing.length,
    missed: missedBy(trial).length,
    failsOwn: trial.failsOwn?.length ?? 0,
    failsRivals: trial.failsRivals?.length ?? 0,
    checksOnly,
    against: [...trial.broken, ...missedBy(trial), ...(trial.failsOwn ?? [])].slice(0, MOST_TESTS_NAMED),
  };
}
