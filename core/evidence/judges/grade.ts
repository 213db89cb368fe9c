import { announceRuns, MOST_AGENT_RUNS } from '../../llm/agent';
import type { Trace } from '../../llm/trace';
import type { Observation } from '../review/finding';
import { betterQualityFirst } from '../review/quality';
import { plural } from '../../support/text';
import type { TrialOptions } from '../../checkout/options';
import { CodeReader } from './code-reader';
import { gradeEpisode } from './grade-episode';
import { NoJudgement, type Entrant, type Judgement } from './judgement';
import { shuffled } from '../../support/shuffle';
import type { Sitting } from './sitting';

// All grades come in one reply, which past this is too long to be reliable.
export const MOST_GRADED = 16;
const TEMPERATURE = 0.2;

export interface Grading {
  judgements: Map<Entrant, Judgement>;
  observations: Map<Entrant, Observation[]>;
  order: string[][];
}

/** Has one agent grade the first of `entrants`, which come best first. */
export async function gradeAll(
  issue: string,
  entrants: readonly Entrant[],
  trial: TrialOptions | undefined,
  sitting: Sitting,
): Promise<Grading> {
  const { model, seed, temperature = TEMPERATURE, limits = {} } = sitting.request;
  const shown = shuffled(entrants.slice(0, MOST_GRADED), ({ hash }) => hash, seed ?? 0);
  const traces = new Map<Entrant, Trace>();
  for (const entrant of shown) {
    const trace = await sitting.readTrace(entrant.traceId);
    if (trace) traces.set(entrant, trace);
  }
  announceRuns(model, 'judge', [1, limits.turns ?? MOST_AGENT_RUNS], sitting.control);
  sitting.control.onProgress?.(`Grading ${plural(shown.length, 'candidate')}`);
  const workspace = {
    issue,
    entrants: shown,
    traces,
    reader: new CodeReader(),
    trial,
    differences: sitting.differences,
    contextTokens: model.contextTokens,
  };
  const { result, trace } = await sitting.run(gradeEpisode(workspace), { temperature, seed }, limits);
  if (!result) throw new NoJudgement(trace.problem);

  const { grades, picks } = result;
  sitting.picks.push(...picks);
  const graded = shown.flatMap((entrant, index) =>
    grades[index] ? { ...grades[index], entrant, shownAs: index + 1 } : [],
  );
  const dropped = graded.flatMap(({ miscited }) => miscited).length;
  if (dropped > 0)
    sitting.notes.push(`Dropped ${plural(dropped, 'finding')} that cited no real line, also when asked again.`);
  const judgements = new Map<Entrant, Judgement>(
    entrants.map((entrant) => [entrant, { note: `Only the best ${MOST_GRADED} different patches are graded.` }]),
  );
  const order: string[][] = [];
  graded.sort((a, b) => betterQualityFirst(a.quality, b.quality));
  for (const [index, { entrant, quality, reasoning, shownAs }] of graded.entries()) {
    judgements.set(entrant, { grade: quality, reasoning: reasoning || undefined, shownAs });
    const above = graded[index - 1];
    if (!above || betterQualityFirst(above.quality, quality) !== 0) order.push([]);
    order.at(-1)?.push(...entrant.ids);
  }
  const observations = graded.map(
    (one) => [one.entrant, one.observations.map((observation) => ({ ...observation, model: model.id }))] as const,
  );
  return { judgements, observations: new Map(observations), order: order.map((ids) => ids.sort()) };
}
