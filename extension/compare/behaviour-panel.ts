import {
  isRecommended,
  shortNameOf,
  standingOf,
  type AnsweredQuestion,
  type CaseView,
  type Comparison,
  type Question,
  type Ranking,
} from '../../server/protocol';
import { candidateToMend, unprobedIn } from '../probes/probe-facts';
import { inEditorWords } from '../solve/model-words';
import { countOf } from '../ui/plain-text';
import { sourceOf } from './evidence-sections';
import type { BehaviourPanel, Entry, GivenAnswer, Offer, ShownQuestion } from './sheet';

const INVITATION = 'Run the candidates on the same inputs, to see where they differ. It needs no tests and no model.';

/** What leads the page: how the candidates behave, and what the user is asked about it. */
export function behaviourPanel(view: CaseView, ranking: Ranking, comparison: Comparison): BehaviourPanel | undefined {
  const { behaviour, questions = [], answered = [], candidates } = ranking;
  const unprobed = unprobedIn(ranking);
  if (!view.canApply || (!behaviour && unprobed.length === 0)) return undefined;
  const ids = candidates.map(({ id }) => id);
  const namesOf = (some: readonly string[]): string[] => some.map((id) => shortNameOf(id, ids));
  const notRun = (behaviour?.notRun ?? []).map(({ id, cause }) => {
    const unusable = candidates.find((one) => one.id === id && one.status !== 'ranked');
    return { id, cause: unusable ? `it ${standingOf(unusable)}` : cause };
  });
  const causes = [...new Set(notRun.map(({ cause }) => cause))];
  const nearest = candidateToMend(ranking);
  const winner = candidates.find((one) => isRecommended(one, ranking) && !one.refuted);
  const isSettled = questions.length === 0 && answered.some(({ wanted, script }) => wanted && script);
  return {
    finish:
      winner && isSettled && !ids.includes(view.lastApplied?.candidate ?? '')
        ? {
            label: `Apply ${namesOf([winner.id]).join()}, with Your Answers as Tests`,
            action: { kind: 'apply-with-tests', id: winner.id },
            isPrimary: true,
          }
        : undefined,
    summary: summaryOf(ranking),
    run: {
      label: behaviour ? 'Run Probes Again…' : 'Run Probes…',
      action: { kind: 'command', name: 'runProbes' },
      isPrimary: unprobed.length > 0 && questions.length === 0,
    },
    groups: (behaviour?.alike ?? []).map((group) => ({
      names: namesOf(group),
      verdict:
        verdictOn(candidates.find(({ id }) => id === group[0])?.answers) ?? companyOf(group, behaviour?.alike.length),
    })),
    notRun: causes.map((cause) => ({
      names: namesOf(notRun.flatMap((one) => (one.cause === cause ? one.id : []))),
      cause: inEditorWords(cause),
    })),
    notes: behaviour?.notes.map(inEditorWords) ?? [],
    questions: questions.map((question) => shownQuestion(question, namesOf, testOf(question, ranking, comparison))),
    answers: answered.map(givenAnswer),
    mend: nearest && [
      { label: `Refine ${namesOf([nearest.id]).join()}…`, action: { kind: 'refine', id: nearest.id }, isPrimary: true },
      { label: 'Edit It Yourself…', action: { kind: 'edit', id: nearest.id } },
    ],
    box: behaviour && {
      example: behaviour.rows.map(({ code }) => code).find((code) => !code.includes('\n') && code.length < 80),
      tried: triedIn(ranking),
    },
  };
}

function summaryOf({ behaviour }: Ranking): string {
  if (!behaviour) return INVITATION;
  const { alike, tried, relevant } = behaviour;
  const inputs = countOf(tried, 'input');
  if (alike.length === 0) return 'No probe could run.';
  if (alike.length > 1) return `${alike.length} behaviours on ${inputs}.`;
  const reach =
    relevant === 0 ? ', but none is known to reach the changed code' : `, of which ${relevant} reach the changed code`;
  return `${alike[0]?.length === 1 ? 'Run' : 'Alike'} on ${inputs}${reach}.`;
}

function verdictOn({ fits = 0, fails = 0 } = {}): Entry | undefined {
  if (fails > 0) return { text: `against ${countOf(fails, 'answer')}`, sign: '✗', tone: 'bad' };
  return fits > 0 ? { text: `fits ${countOf(fits, 'answer')}`, sign: '✓', tone: 'good' } : undefined;
}

function companyOf({ length }: readonly string[], groups = 0): Entry | undefined {
  if (length > 1) return { text: `${length} alike`, tone: 'quiet' };
  return groups > 1 ? { text: 'unlike any rival', tone: 'quiet' } : undefined;
}

function shownQuestion(
  { id, code, given = [], script, base, baseShown, options }: Question,
  namesOf: (ids: readonly string[]) => string[],
  open: Offer | undefined,
): ShownQuestion {
  const isTest = script === undefined;
  const isCut = baseShown !== base || options.some(({ outcome, shown }) => outcome !== shown);
  return {
    id,
    prompt: isTest ? 'Only its author passes this test. What should it do?' : 'What should this do?',
    given,
    code,
    base: baseShown,
    options: options.map((option) => ({
      id: option.id,
      outcome: option.shown,
      message:
        [option.message, option.proposedBy && `The choice of the judge, ${option.proposedBy}`]
          .filter(Boolean)
          .join(' · ') || undefined,
      names: namesOf(option.candidates),
      isAsBefore: option.outcome === base,
    })),
    // A test passes or fails, so there is no third outcome to want.
    allowsNone: !isTest,
    script,
    inFull: isCut ? [`Before: ${base}`, ...options.map((one) => `${one.id}: ${one.outcome}`)].join('\n\n') : undefined,
    open,
  };
}

function testOf({ code, script }: Question, { trial, candidates }: Ranking, comparison: Comparison): Offer | undefined {
  const row = trial?.crossExamination?.find(({ test, author }) => code.includes(`"${test}"`) && code.endsWith(author));
  const author = row && candidates.find(({ id, identicalTo }) => [id, ...identicalTo].includes(row.author));
  const action = script === undefined && author && sourceOf(row.test, author.id, comparison);
  return action ? { label: 'Open the Test', action } : undefined;
}

function givenAnswer({ id, code, given = [], answer, wanted, options }: AnsweredQuestion): GivenAnswer {
  const outcome = options.find((one) => one.outcome === wanted)?.shown ?? wanted;
  const words = answer === 'any' ? 'does not matter' : 'none of the outcomes is right';
  return { id, code, given, said: outcome === undefined ? { text: words } : { text: outcome, isCode: true } };
}

/** An expression on which the candidates differ is a question, and one that is answered is among the answers. */
function triedIn({ behaviour, questions = [], answered = [] }: Ranking): NonNullable<BehaviourPanel['box']>['tried'] {
  const row = behaviour?.rows.find(({ isTyped }) => isTyped);
  if (!row || [...questions, ...answered].some(({ id }) => id === row.id)) return undefined;
  const ran = behaviour?.alike.flat() ?? [];
  const [outcome, ...others] = new Set(ran.map((id) => row.outcomes[id]));
  if (outcome === undefined || others.length > 0) return undefined;
  const [message] = Object.values(row.messages ?? {});
  return { id: row.id, code: row.code, outcome, message, base: row.base === outcome ? undefined : row.base };
}
