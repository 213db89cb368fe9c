import type { Answer, Distinction, Proposal } from '../evidence/distinction';
import type { Weight } from '../evidence/kind';
import { abridged } from '../evidence/probes/abridge';
import { sourceOf, textOf, type Outcome } from '../evidence/probes/script';
import { InputError } from '../support/errors';
import { compareText, listOf } from '../support/text';
import type { AnsweredQuestion, Question, RankedCandidate } from './ranking';

/** In log-odds, for each answer. They are choices: a user may be wrong, or the input beside the point. */
const ANSWER = { fits: 1, fails: -3 };
const PROPOSAL = { fits: 0.5, fails: -1 };
const MOST_QUESTIONS = 8;
/** Below this, a difference is shown and not asked about. */
const LEAST_EASE = 0.08;
const NOT_RUN = 'It has not been run on the inputs that you answered for.';

/** Undefined where the answer says nothing of it. */
function satisfies({ wanted, offered }: Answer, outcome: Outcome | undefined): boolean | undefined {
  if (!outcome || wanted === 'any') return undefined;
  if (wanted === 'none') return offered.includes(textOf(outcome)) ? false : undefined;
  return textOf(outcome) === textOf(wanted);
}

/** The user's answers outrank all other evidence: a candidate that goes against fewer of them stands higher. */
export function weightOfAnswers(id: string, distinctions: readonly Distinction[], answers: readonly Answer[]): Weight {
  const telling = answers.filter(({ wanted }) => wanted !== 'any');
  if (telling.length === 0) return {};
  const outcomes = telling.map(({ key }) => distinctions.find((one) => one.key === key)?.outcomes.get(id));
  if (outcomes.every((outcome) => !outcome)) return { notes: [NOT_RUN] };
  const unrun = outcomes.filter((outcome) => !outcome).length;
  const results = telling.map((answer, at) => satisfies(answer, outcomes[at]));
  const [fits, fails] = [true, false].map((result) => results.filter((one) => one === result).length) as [
    number,
    number,
  ];
  return {
    logOdds: ANSWER.fits * fits + ANSWER.fails * fails,
    standing: -fails,
    refutes: fails > 0,
    uncalibratedBecause: 'none has been measured for rankings with answers',
    reports: { answers: { fits, fails } },
    notes: unrun > 0 ? [`It has not been run on ${unrun} of the inputs that you answered for.`] : undefined,
  };
}

/** A judge's answers move the chance a little, give no standing, and count only where the user has given none. */
export function weightOfProposals(
  id: string,
  distinctions: readonly Distinction[],
  proposals: readonly Proposal[],
  answers: readonly Answer[],
): Weight {
  const effects = proposals.flatMap(({ key, outcome }) => {
    const own = distinctions.find((one) => one.key === key)?.outcomes.get(id);
    if (!own || answers.some((one) => one.key === key)) return [];
    return textOf(own) === outcome ? PROPOSAL.fits : PROPOSAL.fails;
  });
  return effects.length > 0 ? { logOdds: effects.reduce((sum, effect) => sum + effect) } : {};
}

/** The questions that are still open, most telling first. They end when one behaviour is left. */
export function openQuestions(
  distinctions: readonly Distinction[],
  candidates: readonly RankedCandidate[],
  answers: readonly Answer[],
  proposals: readonly Proposal[] = [],
): Question[] {
  const contenders = candidates.filter(({ contends }) => contends);
  const stated = distinctions.filter(({ wanted }) => wanted !== undefined);
  const faultsOf = ({ id, answers: own }: RankedCandidate): number =>
    (own?.fails ?? 0) +
    // The word counts for less than the user's.
    Number(stated.some(({ outcomes, wanted }) => outcomes.has(id) && textOf(outcomes.get(id) ?? {}) !== wanted)) / 2;
  const run = contenders.filter(({ id }) => distinctions.some(({ outcomes }) => outcomes.has(id)));
  const fewest = Math.min(...run.map(faultsOf));
  const standing = run.filter((one) => faultsOf(one) === fewest);

  const isSettled = ({ key, wanted }: Distinction): boolean =>
    wanted !== undefined || answers.some((one) => one.key === key);
  const asked = new Set(distinctions.filter(isSettled).map((one) => splitOf(one, standing).join()));
  const scored = distinctions
    .filter((one) => !isSettled(one) && one.ease >= LEAST_EASE)
    .map((one) => ({ one, split: splitOf(one, standing), worth: one.ease * informationIn(one, standing) }))
    .filter(({ split }) => split.some((side) => side > 0))
    .sort((a, b) => b.worth - a.worth || compareText(a.one.key, b.one.key));
  const typed = distinctions.filter(
    (one) => one.isTyped && !isSettled(one) && splitOf(one, contenders).some((side) => side > 0),
  );
  for (const one of typed) asked.add(splitOf(one, standing).join());
  const questions = typed.map((one) => questionOf(one, candidates, proposals));
  for (const { one, split } of scored) {
    if (asked.has(split.join())) continue;
    asked.add(split.join());
    questions.push(questionOf(one, candidates, proposals));
  }
  return questions.slice(0, MOST_QUESTIONS);
}

export function answeredQuestions(
  distinctions: readonly Distinction[],
  candidates: readonly RankedCandidate[],
  answers: readonly Answer[],
): AnsweredQuestion[] {
  return answers.flatMap(({ key, wanted }) => {
    const distinction = distinctions.find((one) => one.key === key);
    if (!distinction) return [];
    const question = questionOf(distinction, candidates);
    if (typeof wanted === 'string') return { ...question, answer: wanted };
    const chosen = question.options.find(({ outcome }) => outcome === textOf(wanted));
    return { ...question, answer: chosen?.id ?? 'none', wanted: textOf(wanted) };
  });
}

/** What to store when the user answers with an option's id, `none` or `any`. */
export function answerTo(distinction: Distinction, option: string): Answer {
  const { key, code, probe } = distinction;
  const offered = outcomesOf(distinction);
  const wanted =
    option === 'none' || option === 'any' ? option : /^\d+$/.test(option) ? offered[Number(option) - 1] : undefined;
  if (wanted === undefined) {
    const ids = [...offered.map((_, at) => String(at + 1)), 'none', 'any'];
    throw new InputError(`${distinction.id} has no option "${option}". It has ${listOf(ids, ids.length)}.`);
  }
  return { key, code, probe, wanted, offered: offered.map(textOf), time: new Date().toISOString() };
}

/** In an order that neither answers nor chances change, so that an option keeps its id. */
function outcomesOf({ outcomes, base }: Distinction): Outcome[] {
  const byText = new Map([...outcomes.values()].map((outcome) => [textOf(outcome), outcome]));
  const isAsBefore = (text: string): number => Number(text === textOf(base));
  return [...byText]
    .sort(([a], [b]) => isAsBefore(b) - isAsBefore(a) || compareText(a, b))
    .map(([, outcome]) => outcome);
}

function questionOf(
  distinction: Distinction,
  candidates: readonly RankedCandidate[],
  proposals: readonly Proposal[] = [],
): Question {
  const { id, key, code, probe, base, outcomes } = distinction;
  const offered = outcomesOf(distinction);
  const [baseShown = '', ...shown] = abridged([base, ...offered].map(textOf));
  return {
    id,
    code,
    ...(probe && {
      file: `${id}.${probe.extension}`,
      script: sourceOf(probe.script),
      given: probe.script.statements.slice(0, -1),
    }),
    base: textOf(base),
    baseShown,
    options: offered.map((outcome, at) => ({
      id: String(at + 1),
      outcome: textOf(outcome),
      shown: shown[at] ?? '',
      message: outcome.raises?.message || undefined,
      proposedBy: proposals.find((one) => one.key === key && one.outcome === textOf(outcome))?.by,
      candidates: candidates.flatMap((one) => {
        const own = outcomes.get(one.id);
        return own && textOf(own) === textOf(outcome) ? one.id : [];
      }),
    })),
  };
}

/** For each candidate, the number of its side. -1 for one that did not run it. */
function splitOf({ outcomes }: Distinction, candidates: readonly RankedCandidate[]): number[] {
  const texts = candidates.map(({ id }) => outcomes.get(id)).map((outcome) => outcome && textOf(outcome));
  const sides = [...new Set(texts.filter((text) => text !== undefined))];
  return texts.map((text) => (text === undefined ? -1 : sides.indexOf(text)));
}

/** The entropy of the answer, if the wanted behaviour is a candidate's, and likelier ones' more often. */
function informationIn(distinction: Distinction, candidates: readonly RankedCandidate[]): number {
  const masses = new Map<number, number>();
  splitOf(distinction, candidates).forEach((side, at) => {
    if (side >= 0) masses.set(side, (masses.get(side) ?? 0) + (candidates[at]?.probability ?? 0) + 0.05);
  });
  const total = [...masses.values()].reduce((sum, mass) => sum + mass, 0);
  // A third and a fourth option tell more, and take as much longer to read.
  return Math.sqrt([...masses.values()].reduce((sum, mass) => sum - (mass / total) * Math.log2(mass / total), 0));
}
