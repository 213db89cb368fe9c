import {
  excerpt,
  listOf,
  plural,
  type AuthorRecord,
  type FeedbackView,
  type Rate,
  type Survival,
  type ViewedDecision,
} from '../../../core';
import type { Line } from '../terminal';

const VERBS: Record<ViewedDecision['kind'], string> = {
  apply: 'applied',
  'apply-part': 'applied part of',
  choose: 'chose',
  'also-right': 'found also right',
  merged: 'merged',
  reject: 'rejected',
  'reject-all': 'rejected all:',
  dismiss: 'dismissed',
  answer: 'answered',
};

export function feedbackText({ isOn, folder, total, decisions }: FeedbackView): Line[] {
  const more = total - decisions.length;
  return [
    [['bold', `Recording is ${isOn ? 'on' : 'off'}.`], ` ${plural(total, 'decision')} in ${folder}`],
    ...decisions.flatMap(decisionText),
    ...(more > 0 ? ['', `${more} more. Use --limit to see them.`] : []),
  ];
}

function decisionText(decision: ViewedDecision): Line[] {
  const { id, time, title, survival, isWithdrawn } = decision;
  return [
    '',
    [['dim', `${id}  ${time.slice(0, 10)}  `], decisionWords(decision), ['yellow', isWithdrawn ? ' (withdrawn)' : '']],
    ...[title, survival && survivalText(survival)].flatMap((line) => (line ? `  ${line}` : [])),
  ];
}

export function decisionWords({ kind, subjects, criterion, finding, answer, shown }: ViewedDecision): string {
  if (answer) {
    const { code, wanted, unwanted } = answer;
    const words = wanted ?? (unwanted ? 'none of the outcomes' : 'does not matter');
    return `${VERBS[kind]} ${excerpt(code.replace(/\s+/g, ' '), 80)}: ${excerpt(words, 80)}`;
  }
  const what = finding ? `the finding ${finding.rule ?? finding.fingerprint}` : listOf(subjects, 4);
  const ranks = shown?.candidates.filter((one) => subjects.includes(one.id)).map(({ rank }) => rank) ?? [];
  const place = ranks.length === 1 ? `, ranked ${ranks.join()} of ${shown?.candidates.length ?? 0}` : '';
  return `${VERBS[kind]} ${what}${place}${criterion ? `, for ${criterion}` : ''}`;
}

export function authorFacts({ chosen, passed, survived, cost }: AuthorRecord): string[] {
  const told = (verb: string, { count, of, low, high }: Rate): string[] =>
    of > 0 ? [`${verb} ${count} of ${of} (${Math.round(100 * low)} to ${Math.round(100 * high)}%)`] : [];
  return [
    ...told('chosen for', chosen),
    ...told('passed the tests for', passed),
    ...told('still there for', survived),
    ...(cost === undefined ? [] : [`$${cost.toFixed(2)} an attempt`]),
  ];
}

export function authorsText({ authors }: { authors: readonly AuthorRecord[] }): Line[] {
  if (authors.length === 0) return ['No decision is on a candidate whose agent or model is known.'];
  return [
    ...authors.flatMap((one): Line[] => [[['bold', one.author]], ...authorFacts(one).map((fact) => `  ${fact}`)]),
    '',
    [['dim', 'The counts are of issues. Where two 95% intervals overlap, the difference may be chance.']],
  ];
}

export function survivalText({ committed, present, branch = '' }: Survival): string {
  const percent = (share: number): string => `${Math.round(share * 100)}%`;
  return committed === 0
    ? 'Not committed.'
    : `${percent(committed)} was committed to ${branch}, and ${percent(present)} is still there.`;
}
