import { hasWord } from '../../repo/words';
import { redact } from '../../support/redact';
import { excerpt, listOf } from '../../support/text';
import type { Finding, Observation } from '../review/finding';
import { claimsNoChange } from '../review/intent';
import { findingsOf } from '../review/review';
import type { RuleSettings } from '../review/config';
import type { ReviewedFile } from '../review/reviewed-file';
import { BEHAVIOUR_RULE, NOT_EXECUTED_RULE } from '../review/rules';
import { abridged } from './abridge';
import { codeOf, differsFromBase, easeOf, type Input } from './input';
import { textOf } from './script';
import type { Tracks } from './tracks';

/** A difference on an input that is further from a real one than this says little of the change. */
const LEAST_EASE = 0.12;

export interface Change {
  issue: string;
  files: readonly ReviewedFile[];
  settings: RuleSettings;
}

/** Each way in which a lone change behaves otherwise than the base, on the line that is most to blame. */
export function sideEffectsOf(inputs: readonly Input[], tracks: Tracks, { issue, files, settings }: Change): Finding[] {
  const source = files.filter(({ role, runs }) => role === 'source' && runs.length > 0);
  const differing = inputs
    .filter((input) => differsFromBase(input) && easeOf(input) >= LEAST_EASE)
    .sort((a, b) => easeOf(b) - easeOf(a));
  const placeOf = (input: Input): string =>
    tracks.culpritOf(input) ?? `${source[0]?.path ?? ''}:${source[0]?.runs[0]?.line ?? 1}`;
  const asked = new Set(claimsNoChange(issue) ? [] : differing.filter((input) => isAskedFor(input, issue)).map(kindOf));
  const seen = new Set<string>();
  const differences = differing.flatMap((input): Observation | [] => {
    const place = placeOf(input);
    if (seen.size === seen.add(`${place} ${kindOf(input)}`).size) return [];
    const [before = '', after = ''] = abridged([input.base, ...input.outcomes].map(textOf));
    const isAsked = asked.has(kindOf(input));
    const call = codeOf(input).replace(/;$/, '');
    const leaks = call.includes('(') && input.script.statements.slice(0, -1).some((code) => code.includes(call));
    const what = isSameInAnotherOrder(before, after)
      ? 'The order changes'
      : leaks
        ? 'One call now affects the next'
        : 'Behaviour changes';
    return {
      ...at(place),
      rule: BEHAVIOUR_RULE.name,
      criterion: BEHAVIOUR_RULE.criterion,
      severity: isAsked ? 'info' : 'warning',
      message: redact(
        `${what}${isAsked ? ', as asked' : ''}: \`${excerpt(codeOf(input).replace(/;$/, ''), 120)}\` gave \`${before}\`, and now gives \`${after}\`.`,
      ),
      evidence: excerpt(redact(input.script.statements.map((code) => code.replace(/;$/, '')).join('; ')), 400),
    };
  });
  return findingsOf([...differences, ...source.flatMap((file) => unexecutedIn(file, tracks))], settings);
}

function at(place: string): Pick<Observation, 'file' | 'line' | 'endLine'> {
  const line = Number(place.slice(place.lastIndexOf(':') + 1));
  return { file: place.slice(0, place.lastIndexOf(':')), line, endLine: line };
}

/** Differences of one kind have the same sort of outcome on each side. */
export function kindOf({ base, outcomes }: Pick<Input, 'base' | 'outcomes'>): string {
  return [base, ...outcomes]
    .map(({ raises, ends, changes, printed }) => [raises?.type, ends, !!changes, !!printed].join())
    .join(' ');
}

/** The issue's examples and the change's own tests say what it is for, and so does an issue that names the outcome. */
function isAskedFor({ source, distance, base, outcomes }: Input, issue: string): boolean {
  const words = [base, ...outcomes].flatMap(
    ({ raises, value }) => raises?.type ?? /^["']?([\w.-]{3,})["']?$/.exec(value ?? '')?.[1] ?? [],
  );
  return source === 'issue' || (source === 'candidate' && distance === 0) || words.some((word) => hasWord(issue, word));
}

function isSameInAnotherOrder(first: string, second: string): boolean {
  const [a, b] = [first, second].map((text) =>
    text
      .split(/[\s,[\]()'"]+/)
      .sort()
      .join(' '),
  );
  return a === b && first.includes(',');
}

function unexecutedIn(file: ReviewedFile, tracks: Tracks): Observation[] {
  const lines = tracks.unreachedIn(file);
  const [first] = lines;
  if (first === undefined) return [];
  const names = listOf(lines.map(String), 12);
  return [
    {
      ...at(`${file.path}:${first}`),
      rule: NOT_EXECUTED_RULE.name,
      criterion: NOT_EXECUTED_RULE.criterion,
      severity: 'info',
      message: `No probe, and no test that was run as one, executed the changed ${lines.length > 1 ? 'lines' : 'line'} ${names}.`,
      evidence: excerpt(redact(file.after?.source.line(first).trim() ?? ''), 200),
    },
  ];
}
