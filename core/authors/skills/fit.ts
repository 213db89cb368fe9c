import type { Localization } from '../../locate/localization';
import { hasWord } from '../../repo/words';
import { tellingWordsOf } from './merge';
import type { Skill } from './skill';

export const ALWAYS = 'Always';
const MOST_GIVEN = 5;
const LIKELY_FILES = 3;
const LEAST_SHARE_OF_WORDS = 0.5;

/** What a condition sets in backticks: names, files and folders. */
export function namedBy(condition: string): string[] {
  return [...condition.matchAll(/`([^`]+)`/g)].map(([, name = '']) => name);
}

/** `cart.py`, `src/cart.py`, `src/` and `*.py` all stand for src/cart.py. */
export function standsFor(name: string, path: string): boolean {
  if (name.startsWith('*.')) return path.endsWith(name.slice(1));
  return `/${path}`.endsWith(`/${name}`) || path.startsWith(`${name.replace(/\/\*{0,2}$/, '')}/`);
}

export function isTurnedOff({ conditions }: Skill): boolean {
  return conditions.some((condition) => /^never\.?$/i.test(condition));
}

/** The skills to give for an issue: those that fit it most closely first, and then the best supported. */
export function skillsFor<Given extends Skill>(
  skills: readonly Given[],
  issue: string,
  { files }: Pick<Localization, 'files'>,
): Given[] {
  if (skills.length === 0) return [];
  const paths = files.slice(0, LIKELY_FILES).map(({ file }) => file);
  const words = tellingWordsOf(issue);
  const fitOf = (condition: string): number => {
    if (/^always\b/i.test(condition)) return LEAST_SHARE_OF_WORDS;
    const named = namedBy(condition);
    if (named.length > 0)
      return Number(named.some((name) => hasWord(issue, name) || paths.some((path) => standsFor(name, path))));
    const wanted = [...tellingWordsOf(condition.replace(/\b(mentions?|concerns?|involves?|reports?)\b/gi, ''))];
    return wanted.filter((word) => words.has(word)).length / (wanted.length || 1);
  };
  return skills
    .filter((skill) => !isTurnedOff(skill))
    .map((skill) => ({ skill, fit: Math.max(...skill.conditions.map(fitOf)) }))
    .filter(({ fit }) => fit >= LEAST_SHARE_OF_WORDS)
    .sort((a, b) => b.fit - a.fit || b.skill.support.length - a.skill.support.length)
    .slice(0, MOST_GIVEN)
    .map(({ skill }) => skill);
}

/** As a model is shown it. */
export function skillText({ name, description, operations }: Skill): string {
  const steps = operations.map((operation, index) => `${index + 1}. ${operation}`);
  return [[name, description].filter(Boolean).join(': '), ...steps].join('\n');
}
