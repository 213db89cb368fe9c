import { announceRuns } from '../../llm/agent';
import { roomFor, shortened } from '../../llm/template';
import { withoutSecrets } from '../review/rules/secret';
import { plural } from '../../support/text';
import { inParallel } from '../../support/parallel';
import { differencesText, picksIn } from './differences';
import { reasoningOn } from './own-reasoning';
import { NoJudgement, type JudgeRequest, type Entrant, type GroupVerdict, type Judgement } from './judgement';
import { sourceEditText } from './patch-text';
import { reasonEpisode } from './reason-episode';
import { shuffled } from '../../support/shuffle';
import type { Sitting } from './sitting';

export const GROUP_SIZE = 4;
export const DEFAULT_SAMPLES = 3;
/** In log-odds: votes that are all for a patch multiply its odds by about 7. It is a choice, and was not fitted. */
const UNANIMOUS = 2;
const TEMPERATURE = 0.7;
const AT_ONCE = 4;
// The rest of the window is for the instructions and the reasoning.
const ROOM = { all: 0.65, issue: 0.25, surroundings: 0.2 };
const MOST_SURROUNDINGS = 24_000;
const LONGEST_REASONING = 8000;
const TOO_LONG = "Its source edit is too long for the model's window, and a verdict on a part of it would not count.";

/** One source edit, however many patches make it. */
interface Contender {
  text: string;
  entrants: Entrant[];
  votes: { isCorrect: boolean; shownAs: number; reasoning?: string }[];
}

/** Votes on source edits in rounds. `entrants` come best first, which settles who goes on where votes are level. */
export async function reasonAbout(
  wholeIssue: string,
  entrants: readonly Entrant[],
  sitting: Sitting,
): Promise<{ judgements: Map<Entrant, Judgement>; verdicts: GroupVerdict[] }> {
  const { contextTokens } = sitting.request.model;
  const issue = fittedIssue(wholeIssue, contextTokens);
  if (issue !== wholeIssue) sitting.notes.push("The middle of the issue was left out, to fit the model's window.");
  const all = contendersOf(entrants);
  const roomForEach = roomForEachPatch(issue, Math.min(GROUP_SIZE, all.length), contextTokens);
  const contenders = all.filter(({ text }) => text.length <= roomForEach);
  if (contenders.length === 0)
    throw new NoJudgement("No patch fits the model's window. Use a model with a larger one.");

  announceRuns(sitting.request.model, 'judge', runsOfReason(sitting.request, contenders.length), sitting.control);
  const verdicts: GroupVerdict[] = [];
  const problems: string[] = [];
  let field = contenders;
  for (let round = 1; ; round++) {
    await playRound(issue, field, round, sitting, { verdicts, problems });
    // Votes on only some patches would move those against the others for no reason.
    if (contenders.some(({ votes }) => votes.length === 0)) throw new NoJudgement(sitting.outage ?? problems[0]);
    if (field.length <= GROUP_SIZE || sitting.outage) break;
    const next = contenders
      .filter((one) => field.includes(one) && shareOf(one) > 0)
      .sort((a, b) => shareOf(b) - shareOf(a))
      .slice(0, Math.max(GROUP_SIZE, Math.ceil(field.length / 2)));
    if (next.length < 2) break;
    field = next;
  }
  if (problems.length > 0) {
    const count = `${problems.length} of ${plural(problems.length + verdicts.length, 'request')}`;
    sitting.notes.push(`${count} gave no verdict that counts. ${sitting.outage ?? problems[0] ?? ''}`);
  }
  // One that went out early has met fewer doubts, which must not put it above the winner.
  const ceiling = Math.max(...field.map(shareOf));
  const judgements = all.flatMap((one) => one.entrants.map((entrant) => [entrant, judgementOf(one, ceiling)] as const));
  return { judgements: new Map(judgements), verdicts };
}

/** A run of a coding agent costs far more than a request, so one is asked once. */
function samplesOf({ samples, model }: JudgeRequest): number {
  return samples ?? (model.isAgent ? 1 : DEFAULT_SAMPLES);
}

/** The fewest and the most requests for this many patches. A reply without a verdict is asked for again. */
export function runsOfReason(request: JudgeRequest, count: number): [number, number] {
  const ofRound = (field: number): number => samplesOf(request) * Math.ceil(field / GROUP_SIZE);
  const from = (field: number): number =>
    ofRound(field) + (field > GROUP_SIZE ? from(Math.max(GROUP_SIZE, Math.ceil(field / 2))) : 0);
  return [ofRound(count), 2 * from(count)];
}

export function fittedIssue(issue: string, contextTokens: number | undefined): string {
  return shortened(issue, roomFor(ROOM.issue, contextTokens));
}

/** In characters. */
export function roomForEachPatch(issue: string, count: number, contextTokens: number | undefined): number {
  return Math.max(0, roomFor(ROOM.all, contextTokens) - issue.length) / count;
}

function contendersOf(entrants: readonly Entrant[]): Contender[] {
  const byText = new Map<string, Contender>();
  for (const entrant of entrants) {
    const text = sourceEditText(entrant.patch);
    byText.set(text, { text, entrants: [...(byText.get(text)?.entrants ?? []), entrant], votes: [] });
  }
  return [...byText.values()];
}

/** A last group that would be short is filled up from the start, as a patch is judged worse with fewer beside it. */
function inGroups(order: readonly Contender[]): Contender[][] {
  const size = Math.min(GROUP_SIZE, order.length);
  const ring = [...order, ...order];
  return Array.from({ length: Math.ceil(order.length / size) }, (_, at) => ring.slice(at * size, (at + 1) * size));
}

async function playRound(
  issue: string,
  field: readonly Contender[],
  round: number,
  sitting: Sitting,
  { verdicts, problems }: { verdicts: GroupVerdict[]; problems: string[] },
): Promise<void> {
  const { model, seed = 0, temperature = TEMPERATURE, concurrency, limits } = sitting.request;
  const groups = Array.from({ length: samplesOf(sitting.request) }, (_, sample) =>
    inGroups(shuffled(field, ({ text }) => text, `${seed} ${round} ${sample}`)),
  ).flat();
  const asked = verdicts.length + problems.length;
  const runs = await inParallel([...groups.entries()], concurrency ?? AT_ONCE, async ([index, group]) => {
    if (sitting.outage) return undefined;
    sitting.control.onProgress?.(`Judging: round ${round}, group ${index + 1} of ${groups.length}`);
    const texts = group.map(({ text }) => text);
    // The second turn is for a reply that was cut off or has no box.
    const turns = Math.min(2, limits?.turns ?? 2);
    const entrants = group.flatMap((one) => one.entrants.slice(0, 1));
    const ids = group.map((one) => one.entrants.flatMap((entrant) => entrant.ids));
    const differences = differencesText(sitting.differences, ids);
    const left = roomFor(ROOM.all, model.contextTokens) - [issue, ...texts, differences].join('').length;
    const room = Math.min(left, MOST_SURROUNDINGS, roomFor(ROOM.surroundings, model.contextTokens));
    const background = { differences, surroundings: await sitting.surroundings?.text(entrants, room) };
    const episode = { ...reasonEpisode(issue, texts, background), ground: entrants[0]?.fitted?.base.origin };
    return sitting.run(episode, { temperature, seed: seed + asked + index }, { ...limits, turns });
  });

  for (const [index, group] of groups.entries()) {
    const { result, trace } = runs[index] ?? {};
    if (!result) {
      const noBox = `${sitting.request.model.id} gave no verdict in a \\boxed{}. A stronger model may do better.`;
      problems.push((trace?.ending === 'turn-limit' ? noBox : trace?.problem) ?? sitting.outage ?? noBox);
      continue;
    }
    const reasoning = withoutSecrets(shortened(result.reasoning.trim(), LONGEST_REASONING));
    group.forEach(({ votes }, at) => {
      const own = reasoningOn(at + 1, reasoning, group.length);
      votes.push({ isCorrect: !!result.verdicts[at], shownAs: at + 1, reasoning: own });
    });
    sitting.picks.push(...picksIn(result.reasoning));
    const candidates = group.map(({ entrants }) => entrants[0]?.ids[0] ?? '');
    verdicts.push({ round, candidates, correct: candidates.filter((_, at) => result.verdicts[at]), reasoning });
  }
}

function shareOf({ votes }: Contender): number {
  return votes.filter(({ isCorrect }) => isCorrect).length / votes.length;
}

function judgementOf(contender: Contender, ceiling: number): Judgement {
  const { votes } = contender;
  if (votes.length === 0) return { note: TOO_LONG };
  const share = shareOf(contender);
  const agreeing = votes.filter(({ isCorrect }) => isCorrect === share >= 0.5);
  const typical = agreeing.findLast(({ reasoning }) => reasoning) ?? agreeing.at(-1);
  return {
    votes: { correct: votes.filter(({ isCorrect }) => isCorrect).length, of: votes.length },
    effect: Number((UNANIMOUS * (2 * Math.min(share, ceiling) - 1)).toFixed(4)),
    reasoning: typical?.reasoning,
    shownAs: typical?.shownAs,
  };
}
