import { examineAll, type Candidate, type Examined } from '../evidence/examine';
import { checkJudgeRequest } from '../evidence/judges/consult';
import type { EvidenceKind, EvidenceRequest, Group, RankTools } from '../evidence/kind';
import { KINDS } from '../evidence/kinds';
import { stampOfWorktree } from '../repo/listing';
import { InputError } from '../support/errors';
import { giveWay } from '../support/give-way';
import { checkCandidateCount, checkIssueSize, checkPatchSize } from '../support/limits';
import { candidatesIn, decide, differencesIn } from './decide';
import { entriesOf } from './entries';
import type { Ranking } from './ranking';
import { basisOf, NO_WORD, observedIn, type Statement, type Testimony, type UsersWord } from './testimony';

export interface GatherRequest extends EvidenceRequest {
  word?: UsersWord;
  /** That of the case's last ranking. What still holds of it is kept. */
  earlier?: Testimony;
  notes?: string[];
}

/** Reads a group, and gathers every kind of evidence that the request asks for. All scoring comes through here. */
export async function gatherEvidence(
  issue: string,
  given: readonly Candidate[],
  tools: RankTools,
  { word = NO_WORD, earlier, notes = [], ...request }: GatherRequest = {},
): Promise<Testimony> {
  if (given.length === 0) throw new InputError('There are no candidates to rank.');
  checkCandidateCount(given.length);
  checkIssueSize(issue);
  if (request.judge) checkJudgeRequest(request.judge);
  for (const { id, patch } of given) if (typeof patch === 'string') checkPatchSize(id, patch.length);

  const origin = given[0]?.bases[0]?.origin;
  // Git reads the repository while the patches are applied and parsed.
  if (origin?.commit) void tools.sources.read(origin.root, origin.commit);
  const candidates = await examineAll(withOwnIds(given), tools.syntax, request);
  const group: Group = { issue, candidates, tools, request: { ...request, answers: word.answers } };
  const entries = entriesOf(candidates, request.scoresOnly);
  const testimony: Testimony = { entries, statements: [], notes };
  for (const kind of KINDS) {
    await giveWay();
    const before = earlier?.statements.find((one) => one.kind === kind.name);
    const statement = await hear(kind, group, before, {
      soFar: () => candidatesIn(testimony, word),
      differences: () => differencesIn(testimony, word),
    });
    if (statement) testimony.statements.push(statement);
  }
  return testimony;
}

/** For a group that belongs to no case, as in a batch or a reward. */
export async function rankCandidates(
  issue: string,
  candidates: readonly Candidate[],
  tools: RankTools,
  request: GatherRequest = {},
): Promise<Ranking> {
  return decide(await gatherEvidence(issue, candidates, tools, request), NO_WORD, { isBare: true });
}

async function hear(
  kind: EvidenceKind,
  group: Group,
  before: Statement | undefined,
  known: Omit<Parameters<EvidenceKind['gather']>[1], 'earlier'>,
): Promise<Statement | undefined> {
  const isAskedFor = kind.isAskedFor?.(group.request) ?? true;
  if (!isAskedFor && !before) return undefined;
  // The bases are taken first: what changes while the tests run must not pass for what they saw.
  const bases = kind.restsOn && (await basesOf(group, await kind.restsOn(group, before?.ofGroup)));
  const kept = before && bases && stillValid(before, bases);
  if (!isAskedFor) return kept;
  const observed = await kind.gather(group, { ...known, earlier: kept && observedIn(kept) });
  const of = [...observed.of].map(([id, value]) => ({ id, basis: bases?.get(id), value }));
  return { kind: kind.name, ofGroup: observed.ofGroup, of };
}

/** Evidence is filed under ids, so a repeated one gets a number. */
function withOwnIds(candidates: readonly Candidate[]): Candidate[] {
  const taken = new Set<string>();
  return candidates.map((candidate) => {
    let { id } = candidate;
    for (let count = 2; taken.has(id); count++) id = `${candidate.id} (${count})`;
    taken.add(id);
    return { ...candidate, id };
  });
}

/** By id. */
async function basesOf(group: Group, restsOn: string): Promise<Map<string, string>> {
  const onDisk = group.candidates.find(({ fitted }) => fitted && !fitted.base.origin.commit)?.fitted?.base.origin;
  const disk = onDisk ? await stampOfWorktree(onDisk.root) : '';
  const baseOf = ({ fitted }: Examined): string => (fitted ? (fitted.base.origin.commit ?? disk) : '');
  return new Map(
    group.candidates.flatMap((one) => (one.hash ? [[one.id, basisOf(one.hash, baseOf(one), restsOn)]] : [])),
  );
}

/** What holds for no present candidate stays without an id, as a candidate that was removed may come back. */
function stillValid(before: Statement, bases: ReadonlyMap<string, string>): Statement {
  const byBasis = new Map(before.of.map(({ basis, value }) => [basis, value]));
  const of = [...byBasis].flatMap(([basis, value]): Statement['of'] => {
    const ids = [...bases].flatMap(([id, own]) => (own === basis ? id : []));
    return ids.length > 0 ? ids.map((id) => ({ id, basis, value })) : [{ basis, value }];
  });
  return { ...before, of, isKept: true };
}
