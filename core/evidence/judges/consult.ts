import type { Observation } from '../review/finding';
import type { Store } from '../../store/store';
import { InputError, messageOf } from '../../support/errors';
import type { Control } from '../../support/progress';
import { plural, readable } from '../../support/text';
import type { TrialOptions } from '../../checkout/options';
import type { Difference } from '../distinction';
import type { ReviewTools } from '../review/inspect';
import { CodeReader } from './code-reader';
import { proposalsOf } from './differences';
import { gradeAll } from './grade';
import { NoJudgement, type Entrant, type Judgement, type JudgeReport, type JudgeRequest } from './judgement';
import { reasonAbout } from './reason';
import { Sitting } from './sitting';
import { Surroundings } from './surroundings';

export interface JudgeContext extends Control {
  trial?: TrialOptions;
  /** Keeps the judge's traces, and holds the generator's. */
  store?: Store;
  differences?: readonly Difference[];
  /** For reading the code around the patches. */
  tools?: ReviewTools;
}

export interface Opinion {
  report: JudgeReport;
  /** Both are empty if the judge did not run. */
  judgements: Map<Entrant, Judgement>;
  observations: Map<Entrant, Observation[]>;
}

export const MOST_SAMPLES = 32;

export function checkJudgeRequest({ samples = 1, concurrency = 1 }: JudgeRequest): void {
  if (!Number.isInteger(samples) || samples < 1 || samples > MOST_SAMPLES)
    throw new InputError(`The judge's samples must be a whole number from 1 to ${MOST_SAMPLES}.`);
  if (!Number.isInteger(concurrency) || concurrency < 1)
    throw new InputError("The judge's concurrency must be a whole number above 0.");
}

/** Asks a language model about patches, which come best first. Only a cancel is thrown: a failure is reported. */
export async function consult(
  issue: string,
  all: readonly Entrant[],
  request: JudgeRequest,
  { trial, store, differences = [], tools, signal, onProgress }: JudgeContext,
): Promise<Opinion> {
  const { kind, model } = request;
  const sitting = new Sitting(request, { signal, onProgress }, store, differences, tools && new Surroundings(tools));
  const report = (outcome: Pick<JudgeReport, 'ran' | 'problem' | 'summary' | 'verdicts' | 'order'>): JudgeReport => {
    const { notes, usage, traces } = sitting;
    const isOutage = (!outcome.ran && sitting.outage !== undefined) || undefined;
    const proposals = outcome.ran ? proposalsOf(differences, sitting.picks, model.id) : [];
    return {
      kind,
      model: model.id,
      ...outcome,
      ...(proposals.length > 0 && { proposals }),
      isOutage,
      notes,
      usage,
      traces: traces.toSorted(),
    };
  };
  try {
    const withheld = await withholdings(all);
    const entrants = all.filter((entrant) => !withheld.has(entrant));
    if (entrants.length === 0)
      throw new NoJudgement([...withheld.values()][0]?.note ?? 'No candidate can be used as it is.');
    if (issue.trim() === '')
      sitting.notes.push('There is no issue, so the judge had to guess what the patches are for.');
    if (kind === 'reason') {
      const { judgements, verdicts } = await reasonAbout(issue, entrants, sitting);
      const rounds = plural(verdicts.at(-1)?.round ?? 1, 'round');
      const summary = `${model.id} gave ${plural(verdicts.length, 'verdict')} in ${rounds}.`;
      return {
        report: report({ ran: true, summary, verdicts }),
        judgements: new Map([...withheld, ...judgements]),
        observations: new Map(),
      };
    }
    const { order, judgements, observations } = await gradeAll(issue, entrants, trial, sitting);
    const summary = `${model.id} graded ${plural(order.flat().length, 'candidate')}.`;
    return {
      report: report({ ran: true, summary, order }),
      judgements: new Map([...withheld, ...judgements]),
      observations,
    };
  } catch (error) {
    signal?.throwIfAborted();
    const problem = messageOf(error);
    const summary = `The judge did not run, so the built-in ranking stands. ${problem}`;
    return { report: report({ ran: false, problem, summary }), judgements: new Map(), observations: new Map() };
  }
}

/** A patch is diffed again against the real files, so one that touches or copies .env would carry it to the model. */
async function withholdings(entrants: readonly Entrant[]): Promise<Map<Entrant, Judgement>> {
  const reader = new CodeReader();
  const withheld = new Map<Entrant, Judgement>();
  for (const entrant of entrants) {
    const path = entrant.fitted && (await reader.privateFileIn(entrant.fitted));
    if (path)
      withheld.set(entrant, { note: `The patch would show the model ${readable(path)}, which is ignored or private.` });
  }
  return withheld;
}
