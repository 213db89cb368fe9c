import { tryReadPatch } from '../../core/patch/read';
import type { RankTools } from '../../core/evidence/kind';
import { checkCandidateCount } from '../../core/support/limits';
import type { Control } from '../../core/support/progress';
import type { CreditModels, CreditScores } from './models';
import { codeIn, spansOf, type Span } from './spans';
import { featuresOfPatches } from '../data/feature-export';
import type { LabelledCandidate, LabelledIssue } from '../data/labelled-data';
import { areaUnderCurve, compare, type Comparison, type Trial } from './comparison';
import { labelSpans, onTracebackPath, passingEditsOf } from './labels';

export interface CreditReport {
  /** The mean AUC within an issue, over issues with both outcomes: all of them, and then by language. */
  sequence: Comparison[];
  /** Failing patches: with a traceback, with a span on its path, and of those with more than one span. */
  tracebacks: { given: number; usable: number; severalSpans: number };
  /** How often the worst span is one to blame, over failing patches that have spans of both kinds. */
  line: Comparison[];
}

export interface ModelsOfIssue {
  credit: CreditModels;
  tools: RankTools;
}

interface Scored extends LabelledCandidate {
  spans: Span[];
  scores: CreditScores;
}

export async function evaluateCredit(
  issues: readonly LabelledIssue[],
  modelsFor: (issue: LabelledIssue) => Promise<ModelsOfIssue>,
  control: Control = {},
): Promise<CreditReport> {
  const sequence: (Trial & { language: string })[] = [];
  const tracebacks = { given: 0, usable: 0, severalSpans: 0 };
  const [ofAll, ofCode, byContrast]: [Trial[], Trial[], Trial[]] = [[], [], []];

  for (const [done, issue] of issues.entries()) {
    control.signal?.throwIfAborted();
    if (done % 100 === 0) control.onProgress?.(`Issue ${done + 1} of ${issues.length}`);
    checkCandidateCount(issue.candidates.length);
    if (!isMixed(issue.candidates) && !issue.candidates.some(({ traceback }) => traceback)) continue;
    const { credit, tools } = await modelsFor(issue);
    const scored = await scoreAll(issue.candidates, credit);
    if (isMixed(scored)) sequence.push(await sequenceTrial(issue, scored, tools));

    const passing = passingEditsOf(scored.filter(({ resolved }) => resolved).map(({ spans }) => spans));
    for (const failure of scored.filter(({ resolved }) => !resolved)) {
      const { spans, traceback } = failure;
      const onPath = onTracebackPath(spans, traceback ?? '');
      tracebacks.given += Number(!!traceback);
      tracebacks.usable += Number(onPath.includes(true));
      tracebacks.severalSpans += Number(onPath.includes(true) && spans.length > 1);
      const unlike = labelSpans(spans, { resolved: false }, passing).labels.map((label) => label < 0);
      ofAll.push(...lineTrials(issue.id, failure, onPath, 'all'));
      ofCode.push(...lineTrials(issue.id, failure, onPath, 'code'));
      byContrast.push(...lineTrials(issue.id, failure, unlike, 'code'));
    }
  }

  const languages = [...new Set(sequence.map(({ language }) => language))].sort();
  return {
    sequence: [
      compare('all', sequence),
      ...languages.map((name) =>
        compare(
          name,
          sequence.filter(({ language }) => language === name),
        ),
      ),
    ],
    tracebacks,
    line: [
      compare('traceback, all spans', ofAll),
      compare('traceback, code spans', ofCode),
      compare('contrast, code spans', byContrast),
    ],
  };
}

function isMixed(candidates: readonly LabelledCandidate[]): boolean {
  return new Set(candidates.map(({ resolved }) => resolved)).size > 1;
}

function commonest(names: readonly string[]): string | undefined {
  const countOf = (name: string): number => names.filter((other) => other === name).length;
  return [...new Set(names)].sort((a, b) => countOf(b) - countOf(a))[0];
}

async function scoreAll(candidates: readonly LabelledCandidate[], credit: CreditModels): Promise<Scored[]> {
  const scored: Scored[] = [];
  for (const candidate of candidates) {
    const read = tryReadPatch(candidate.patch);
    if (!read) continue;
    const spans = spansOf(read);
    scored.push({ ...candidate, spans, scores: await credit.score(spans) });
  }
  return scored;
}

/** The verifier sees the issue, and all of its readable patches as one group. */
async function sequenceTrial(
  issue: LabelledIssue,
  scored: readonly Scored[],
  tools: RankTools,
): Promise<Trial & { language: string }> {
  const { features, readable } = await featuresOfPatches(issue.issue ?? '', scored, tools);
  const verdicts = await tools.verifier.score(features, { explain: false });
  const resolved = scored.map((candidate) => candidate.resolved);
  const linesOf = ({ spans }: Scored): number =>
    codeIn(spans).reduce((sum, { added, removed }) => sum + added.length + removed.length, 0);
  return {
    issue: issue.id,
    language: commonest(readable.flatMap(({ facts }) => facts.languages)) ?? 'other',
    figures: {
      R_seq: areaUnderCurve(
        scored.map(({ scores }) => scores.sequence),
        resolved,
      ),
      verifier: areaUnderCurve(
        verdicts.map(({ logit }) => logit),
        resolved,
      ),
      longest: areaUnderCurve(scored.map(linesOf), resolved),
    },
  };
}

/** None where every span is to blame or no span is, as any pick then scores the same. Tied picks share. */
function lineTrials(
  issue: string,
  { spans, scores }: Scored,
  blamed: readonly boolean[],
  among: 'all' | 'code',
): Trial[] {
  const choices = spans.flatMap(({ code, added, removed }, index) =>
    code || among === 'all' ? [{ isBlamed: blamed[index], lines: added + removed, score: scores.spans[index] }] : [],
  );
  if (new Set(choices.map(({ isBlamed }) => isBlamed)).size < 2) return [];
  const hitRate = (suspicion: (choice: (typeof choices)[number]) => number): number => {
    const most = choices.reduce((best, choice) => Math.max(best, suspicion(choice)), -Infinity);
    const picks = choices.filter((choice) => suspicion(choice) === most);
    return picks.filter(({ isBlamed }) => isBlamed).length / picks.length;
  };
  const figures = {
    R_line: hitRate(({ score = Infinity }) => -score),
    random: hitRate(() => 0),
    longest: hitRate(({ lines }) => lines),
  };
  return [{ issue, figures }];
}
