import type { Wish } from '../authors/author';
import { answersOn } from '../decisions/answers';
import { baseOf } from '../decisions/seen';
import { sourceOf, textOf } from '../evidence/probes/script';
import { goesAgainst, matters, wantOf } from '../feedback/answered';
import type { Store } from '../store/store';
import { distinctionsIn } from '../verdict/decide';
import type { ReviewedCandidate } from './refine';

/** The user's answers as an author is told them. Those that the candidate to refine goes against come first. */
export async function wishesFor(store: Store, issue: string, refined?: ReviewedCandidate): Promise<Wish[]> {
  const { record, isUnchanged } = refined?.ranked ?? {};
  const answers = [
    // A ranking without an issue has its answers under its base.
    ...(record?.issue.trim() === '' ? await answersOn(store, { issue: '', base: baseOf(record) }) : []),
    ...(issue.trim() === '' ? [] : await answersOn(store, { issue })),
  ];
  const distinctions = record && isUnchanged && answers.length > 0 ? distinctionsIn(record.result.testimony) : [];
  const wishes = [...new Map(answers.map((answer) => [answer.key, answer])).values()].map((answer): Wish => {
    const { key, probe, code } = answer;
    const outcome = refined && distinctions.find((one) => one.key === key)?.outcomes.get(refined.verdict.id);
    const script = probe ? sourceOf(probe.script) : code;
    return { script, ...wantOf(answer), gives: outcome && textOf(outcome) };
  });
  const isMissed = (wish: Wish): number => Number(wish.gives !== undefined && goesAgainst(wish, wish.gives));
  return wishes.filter(matters).sort((a, b) => isMissed(b) - isMissed(a));
}
