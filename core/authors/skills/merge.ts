import { wordTermsOf } from '../../locate/index/terms';
import { COMMON_WORDS } from '../../locate/issue/common-words';
import { slugOf } from '../../support/text';
import type { Skill } from './skill';

export const DEFAULT_LEAST_SUPPORT = 2;
const ALIKE = 0.7;

/** Stemmed, and without the words that every issue has. */
export function tellingWordsOf(text: string): Set<number> {
  return new Set(wordTermsOf(text).filter((term) => !COMMON_WORDS.has(term)));
}

function areAlike(first: string, second: string): boolean {
  const [ours, theirs] = [tellingWordsOf(first), tellingWordsOf(second)];
  const shared = [...ours].filter((term) => theirs.has(term)).length;
  return shared > 0 && shared >= ALIKE * (ours.size + theirs.size - shared);
}

/** By name, or where both what they are about and what they advise are nearly the same. */
export function isSameSkill(first: Skill, second: Skill): boolean {
  const about = ({ name, description }: Skill): string => `${name} ${description}`;
  const name = ({ name: given }: Skill): string => slugOf(given) || given;
  return (
    name(first) === name(second) ||
    (areAlike(about(first), about(second)) && areAlike(first.operations.join(' '), second.operations.join(' ')))
  );
}

/** Near-duplicates pool their conditions and support under the wording of the best supported. */
export function mergeSkills(
  skills: readonly Skill[],
  leastSupport: number,
  issueOf: (attempt: string) => string = (attempt) => attempt,
): { kept: Skill[]; dropped: Skill[] } {
  const merged: Skill[] = [];
  for (const skill of skills.toSorted((a, b) => b.support.length - a.support.length)) {
    const twin = merged.find((one) => isSameSkill(one, skill)) ?? { ...skill };
    twin.conditions = [...new Set([...twin.conditions, ...skill.conditions])];
    // Two attempts at one issue show a mistake once.
    const all = [...twin.support, ...skill.support];
    twin.support = all.filter((id, at) => all.findIndex((other) => issueOf(other) === issueOf(id)) === at);
    if (!merged.includes(twin)) merged.push(twin);
  }
  return {
    kept: merged.filter(({ support }) => support.length >= leastSupport),
    dropped: merged.filter(({ support }) => support.length < leastSupport),
  };
}
