import { tryReadPatch } from '../../patch/read';
import { ancestorsOf } from '../../patch/safe-path';
import { RULES } from '../../evidence/review/rules';
import type { Experience, FailureKind } from './experience';
import { ALWAYS } from './fit';
import { CORRECTIONS, LESSONS } from './lessons';
import type { Skill } from './skill';

const LEAST_ISSUES_FOR_A_PLACE = 3;

/** A skill for each kind of failure and each rule that the attempts ran into. It needs no language model. */
export function recurringSkills(experiences: readonly Experience[]): Skill[] {
  const supported = (isCase: (experience: Experience) => boolean): Pick<Skill, 'conditions' | 'support'> => {
    const cases = experiences.filter(isCase);
    return { conditions: [conditionOf(cases)], support: cases.map(({ id }) => id) };
  };
  const ofFailures = Object.entries(LESSONS).map(([kind, lesson]) => ({
    ...lesson,
    ...supported(({ failures }) => failures.includes(kind as FailureKind)),
  }));
  const ofFindings = RULES.map(({ name, summary, criterion }) => ({
    name: `Avoid ${name}`,
    description: summary,
    operations: ['Read your edits for this before you hand them in.', CORRECTIONS[criterion]],
    // What the user accepted with a finding is no mistake in this repository.
    ...supported(({ findings, outcome }) => outcome !== 'passed' && findings.some(({ rule }) => rule === name)),
  }));
  return [...ofFailures, ...ofFindings].filter(({ support }) => support.length > 0);
}

/** A mistake is tied to a folder only if it was made there on several issues, and nowhere else. */
function conditionOf(cases: readonly Experience[]): string {
  if (new Set(cases.map(({ issue }) => issue)).size < LEAST_ISSUES_FOR_A_PLACE) return ALWAYS;
  const folders = cases.map(({ patch }) => tryReadPatch(patch ?? '')?.files.flatMap(({ path }) => ancestorsOf(path)));
  const shared = folders[0]?.filter((folder) => folders.every((others) => others?.includes(folder)));
  const deepest = shared?.toSorted((a, b) => b.length - a.length)[0];
  return deepest === undefined || deepest.includes('`') ? ALWAYS : `The fix is likely in \`${deepest}/\``;
}
