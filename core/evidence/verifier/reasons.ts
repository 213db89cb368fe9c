import { commonPlaces, placesOf } from '../../agreement/approaches';
import { similarity } from '../../agreement/similarity';
import { listOf, plural } from '../../support/text';
import type { EditFacts } from './edit-facts';
import { FAMILIES, type Family } from './features';
import type { Score } from './verifier';

export interface Reason {
  evidence: Family;
  /** What this evidence adds to the candidate's log-odds, against a group that is all alike in it. */
  effect: number;
  text: string;
}

/** One candidate's place in its group. */
export interface Standing {
  mine: EditFacts;
  rivals: readonly EditFacts[];
  /** The candidates of its approach, itself included. */
  allies: readonly EditFacts[];
}

// In log-odds. Less moves a probability by about one point, which is not worth a sentence.
const SMALLEST_EFFECT = 0.04;
const MOST_REASONS = 3;

/** The model decides which evidence is named and in which direction. The sentences only state that evidence. */
export function reasonsFor(score: Score, standing: Standing): Reason[] {
  if (standing.rivals.length === 0) return [];
  const strongestFirst = FAMILIES.toSorted((a, b) => Math.abs(score.effects[b]) - Math.abs(score.effects[a]));
  const reasons = strongestFirst
    .filter((family) => Math.abs(score.effects[family]) >= SMALLEST_EFFECT)
    .flatMap((evidence): Reason[] => {
      const effect = Math.round(score.effects[evidence] * 100) / 100;
      const text = SENTENCES[evidence](standing, effect > 0);
      return text === undefined ? [] : [{ evidence, effect, text }];
    });
  // Evidence that all candidates share sets their common level, and moves none of them against the others.
  return reasons.length
    ? reasons.slice(0, MOST_REASONS)
    : [{ evidence: 'agreement', effect: 0, text: agreement(standing, true) }];
}

export function quoted(names: readonly string[], most = 2): string {
  return listOf(
    names.map((name) => `\`${name}\``),
    most,
  );
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
}

function agreement({ mine, rivals, allies }: Standing, helps: boolean): string {
  const total = rivals.length + 1;
  if (allies.length > 1) {
    const places = commonPlaces(allies.map((ally) => ally.edit));
    const count = `${!helps && allies.length < total ? 'only ' : ''}${allies.length} of ${total}`;
    const shared = `${count} change ${places.length ? quoted(places) : 'the code'} the same way`;
    return helps || allies.length * 2 <= total ? shared : `${shared}, but the others are closer to each other`;
  }
  const overlap = Math.round(100 * Math.max(...rivals.map((rival) => similarity(mine.fingerprint, rival.fingerprint))));
  return helps && overlap > 0
    ? `has ${overlap}% of its edit in common with its nearest rival`
    : `no rival makes this change: the nearest has ${overlap}% in common`;
}

function place({ mine, rivals }: Standing, helps: boolean): string | undefined {
  const own = placesOf(mine.edit);
  const theirs = rivals.map((rival) => placesOf(rival.edit));
  const sharers = (name: string): number => theirs.filter((places) => places.includes(name)).length;
  const total = rivals.length + 1;
  const alone = own.filter((name) => sharers(name) === 0);
  const missed = commonPlaces(rivals.map((rival) => rival.edit)).find(
    (name) => !own.includes(name) && sharers(name) > 1,
  );
  const commonest = own.toSorted((a, b) => sharers(b) - sharers(a))[0];
  const differences = [
    alone.length > 0 && `this one alone edits ${quoted(alone)}`,
    !helps && missed && `it leaves out \`${missed}\`, which ${sharers(missed)} of ${total} change`,
  ].filter(Boolean);
  if (differences.length) return differences.join('; ');
  if (commonest === undefined) return undefined;
  const closeness = (one: EditFacts): number =>
    mean(
      [mine, ...rivals]
        .filter((other) => other !== one)
        .map((other) => similarity(one.fingerprint, other.fingerprint, 'neighbours')),
    );
  const isCentral = closeness(mine) >= mean(rivals.map(closeness));
  const shared = `edits \`${commonest}\`, as ${sharers(commonest) + 1} of ${total} do`;
  return helps ? shared : isCentral ? undefined : `${shared}, but at lines that fewer of them touch`;
}

function issue({ mine, rivals }: Standing, helps: boolean): string | undefined {
  const named = ({ mentions }: EditFacts): string[] => [...mentions.scopes, ...mentions.files];
  const used = ({ mentions }: EditFacts): string[] => [...mentions.addedNames, ...mentions.strings];
  const setsApart = (view: (facts: EditFacts) => string[]): string[] =>
    helps
      ? view(mine).filter((name) => rivals.some((rival) => !view(rival).includes(name)))
      : [...new Set(rivals.flatMap(view))].filter((name) => !view(mine).includes(name));
  const [places, names] = [setsApart(named), setsApart(used)];
  if (places.length) return `${helps ? 'edits' : 'does not edit'} ${quoted(places)}, which the issue names`;
  if (names.length) return `${helps ? 'uses' : 'unlike a rival, does not use'} ${quoted(names)} from the issue`;
  const percent = ({ mentions }: EditFacts): number => 100 * mentions.addedWordShare;
  const [own, theirs] = [Math.round(percent(mine)), Math.round(mean(rivals.map(percent)))];
  // Otherwise this is not what moved it, and saying so would mislead.
  if (helps ? own <= theirs : own >= theirs) return undefined;
  return `${own}% of the words it adds are in the issue, against ${theirs}% for its rivals`;
}

function size({ mine, rivals }: Standing): string {
  const lines = (facts: EditFacts): number => facts.addedLines.length + facts.removedLines.length;
  const typical = rivals.map(lines).sort((a, b) => a - b)[rivals.length >> 1] ?? 0;
  return `changes ${plural(lines(mine), 'line')} of code in ${plural(mine.edit.runs.length, 'place')}; a typical rival changes ${typical}`;
}

function flawsOf({ edit, flaws }: EditFacts): string[] {
  return [
    !edit.touchesSource && 'changes no source code, only tests, docs, comments or scripts',
    flaws.unbalancedBrackets && 'leaves brackets unbalanced',
    flaws.badIndentation && 'has indentation that does not fit',
    flaws.repeatedNeighbours && 'repeats the line next to it',
    flaws.unreachableLines && 'leaves a line unreachable',
    flaws.unusedDefinitions.length && `defines ${quoted(flaws.unusedDefinitions)} without using it`,
    flaws.lostDefinitions.length && `removes the definition of ${quoted(flaws.lostDefinitions)}`,
  ].filter((flaw) => typeof flaw === 'string');
}

function flaws({ mine }: Standing, helps: boolean): string | undefined {
  const own = flawsOf(mine);
  return helps || own.length === 0 ? undefined : listOf(own);
}

function findings({ mine }: Standing, helps: boolean): string | undefined {
  const rules = [...new Set(mine.faults.findings.map(({ rule }) => rule))];
  return helps || rules.length === 0 ? undefined : `review finds ${quoted(rules, 3)}`;
}

const SENTENCES: Record<Family, (standing: Standing, helps: boolean) => string | undefined> = {
  // Having nothing in common with any rival is no argument in favour.
  agreement: (standing, helps) =>
    helps && !standing.rivals.some((rival) => similarity(standing.mine.fingerprint, rival.fingerprint) > 0)
      ? undefined
      : agreement(standing, helps),
  place,
  issue,
  size,
  flaws,
  findings,
};
