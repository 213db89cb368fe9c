import { holdsSecrets } from '../authors/built-in/access';
import type { Assignment } from '../authors/author';
import { sharedEnds, textOf } from '../authors/built-in/file-text';
import { keptCandidate } from '../authors/kept';
import type { Place } from '../authors/built-in/places';
import type { Project } from '../authors/built-in/project';
import { applyPatch } from '../patch/apply';
import type { Patch } from '../patch/model';
import { readPatch } from '../patch/read';
import type { FileChange } from '../patch/tree';
import { pairsOf, writePatch } from '../patch/write';
import { fitToBase } from '../evidence/examine';
import { failingAsOnBase, missedBy } from '../evidence/tests/weights';
import type { RankedCandidate } from '../verdict/ranking';
import { LinedText } from '../repo/syntax-tree';
import { InputError } from '../support/errors';
import type { Control } from '../support/progress';
import { listOf, readable } from '../support/text';
import { Baseline } from '../sources/baseline';
import { CASES, isRanked, rankedPatch, type CaseRecord, type RankedCase } from '../case/case-record';
import type { Loaded, Source } from '../sources/source';
import type { RankRequest, Workspace } from '../workspace/workspace';

export interface CandidateToRefine extends Pick<RankRequest, 'issue' | 'issueFile' | 'base' | 'trial'> {
  /** `inCase` is an id in the editor's open case, as it was last ranked and with the user's revisions. */
  candidate: Source | { inCase: string };
}

/** A candidate with what is known against it. */
export interface ReviewedCandidate {
  issue: string;
  base?: string;
  patch: Patch;
  /** The commit that it fits. Absent if it fits the working tree better. */
  commit?: string;
  verdict: RankedCandidate;
  /** The stored ranking that holds it, and whether it is still as it was there. */
  ranked?: { record: RankedCase; isUnchanged: boolean };
}

type Found = Omit<ReviewedCandidate, 'patch' | 'commit' | 'verdict'> & { loaded?: Loaded; verdict?: RankedCandidate };

export function idOf(candidate: CandidateToRefine['candidate']): string {
  return 'inCase' in candidate ? candidate.inCase : candidate.id;
}

export async function reviewedCandidate(
  workspace: Workspace,
  request: CandidateToRefine,
  control: Control,
): Promise<ReviewedCandidate> {
  const { candidate } = request;
  const id = idOf(candidate);
  const { loaded, verdict, ...context } = await ('inCase' in candidate
    ? inCase(workspace, await workspace.store?.read(CASES, workspace.recordId('editor')), id)
    : fromSource(workspace, candidate, request, control));
  if (!loaded || !verdict) throw new InputError(`${id} has no patch in the current ranking.`);
  if (typeof loaded.patch !== 'string' || verdict.status === 'unreadable' || verdict.status === 'does-not-apply')
    throw new InputError(`${id} cannot be refined: ${verdict.error ?? ''}.`);
  const patch = readPatch(loaded.patch);
  // The commits of another clone are not here.
  const local = loaded.baseRepository ? { ...loaded, baseCommit: undefined, baseRepository: undefined } : loaded;
  const { base } = await fitToBase(patch, (await Baseline.resolve(workspace.repository, context.base)).basesOf(local));
  return { ...context, patch, verdict, commit: base.origin.commit };
}

async function inCase(workspace: Workspace, record: CaseRecord | undefined, id: string): Promise<Found> {
  const { store } = workspace;
  const loaded = store && (await rankedPatch(store, record, id));
  const verdict = record?.result?.ranking.candidates.find((candidate) => candidate.id === id);
  if (!loaded || !isRanked(record)) return { issue: '' };
  return { issue: record.issue, base: record.base, loaded, verdict, ranked: { record, isUnchanged: true } };
}

/** The last ranking is used where it still holds, as it may have test results and a judge's findings. */
async function fromSource(
  workspace: Workspace,
  source: Source,
  request: CandidateToRefine,
  control: Control,
): Promise<Found> {
  const { issueFile, trial } = request;
  const last = await inCase(workspace, (await workspace.rankingWith(source.id)).record, source.id);
  const base = request.base ?? last.base;
  const { loaded: all } = await workspace.load({ sources: [source], base, issueFile }, control);
  const [loaded] = all;
  if (!loaded || all.length > 1) {
    const ids = all.map((one) => one.source.id);
    throw new InputError(`${source.id} holds several candidates. Name one of ${listOf(ids)}.`);
  }
  const kept = workspace.repository && (await keptCandidate(workspace.repository, source.id));
  const issue = request.issue ?? (last.issue || (kept?.issue ?? loaded.description ?? ''));
  const isUnchanged = last.loaded?.patch === loaded.patch && last.base === base;
  if (!trial && isUnchanged) return { ...last, issue, loaded };
  const { ranking } = await workspace.assess({ issue, issueFile, base, trial, sources: [source] }, control);
  return {
    issue,
    base,
    loaded,
    // New test results do not undo what a judge said of the same patch.
    verdict: ranking.candidates.map((one) => ({
      ...one,
      judgement: isUnchanged ? last.verdict?.judgement : undefined,
    }))[0],
    ranked: last.ranked && { ...last.ranked, isUnchanged },
  };
}

export async function earlierAttempt(
  project: Project,
  { patch, verdict }: ReviewedCandidate,
): Promise<NonNullable<Assignment['earlier']>> {
  const { changes } = await applyPatch(patch, project.tree);
  const shown = changes.filter(({ path }) => !holdsSecrets(path));
  const { trial } = verdict;
  const { broken = [], failsOwn = [], failsRivals = [], log } = trial ?? {};
  return {
    changes,
    places: (await Promise.all(shown.map((change) => firstEdit(project, change)))).flat(),
    patch: readable(await writePatch(pairsOf(shown))),
    findings: verdict.findings.map(({ file, line, severity, message }) => `${file}:${line}: ${severity}: ${message}`),
    judgement: verdict.judgement?.reasoning,
    failingTests: [...new Set([...broken, ...failsOwn, ...failsRivals, ...(trial ? missedBy(trial) : [])])],
    failingOnBase: trial ? failingAsOnBase(trial) : [],
    log,
  };
}

async function firstEdit(project: Project, { path, before, after }: FileChange): Promise<Place[]> {
  if (!after) return [];
  const text = textOf(after.content);
  const line = new LinedText(text).lineAt(sharedEnds(textOf(before?.content), text).head);
  const around = (await project.symbols(path, text))?.findLast((one) => one.line <= line && line <= one.end_line);
  return [{ file: path, ...(around?.function_name ? around : { line }) }];
}
