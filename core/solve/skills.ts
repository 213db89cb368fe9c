import { tracesIn, type TraceSink } from '../llm/trace';
import type { Locator } from '../locate/locator';
import { distilSkills, type Distillation, type DistilOptions } from '../authors/skills/distil';
import { skillsFor } from '../authors/skills/fit';
import {
  problemNotes,
  SkillRegistry,
  skillsFolderOf,
  type SkillChanges,
  type SkillListing,
} from '../authors/skills/registry';
import { oneLine, type Skill } from '../authors/skills/skill';
import { InputError } from '../support/errors';
import type { Control } from '../support/progress';
import { excerpt } from '../support/text';
import { experiencesIn } from './experiences';
import type { Workspace } from '../workspace/workspace';

export interface SkillsView extends SkillListing {
  /** The files of those that the generator would be given for the issue. Absent without one. */
  given?: string[];
}

export type DistilReport = Distillation & SkillChanges & Pick<SkillListing, 'problems'>;

const RECENT_RESULTS = 12;

function registryOf({ folder }: Workspace): SkillRegistry {
  return new SkillRegistry(skillsFolderOf(folder));
}

export async function viewSkills(
  workspace: Workspace,
  locator: Locator,
  issue = '',
  control?: Control,
): Promise<SkillsView> {
  const listing = await registryOf(workspace).list();
  if (issue.trim() === '') return listing;
  if (listing.skills.length === 0) return { ...listing, given: [] };
  const localization = await locator.locate(workspace.folder, { issue }, control);
  return { ...listing, given: skillsFor(listing.skills, issue, localization).map(({ file }) => file) };
}

/** What a model is told when it proposes tasks: the skills, and how the latest attempts here went. */
export async function briefingForProposer(
  workspace: Workspace,
  warn: (note: string) => void,
): Promise<{ skills: Skill[]; results: string[]; keepTrace?: TraceSink }> {
  const { store, canApply } = workspace;
  const listing = await registryOf(workspace).list();
  problemNotes(listing).forEach(warn);
  const results = (store ? (await experiencesIn(store)).experiences : [])
    .filter(({ outcome }) => outcome !== 'unknown')
    .slice(-RECENT_RESULTS)
    .map(({ outcome, issue }) => `It ${outcome}: ${excerpt(oneLine(issue), 200)}`);
  return { skills: listing.skills, results, keepTrace: canApply ? tracesIn(store) : undefined };
}

export async function distilIn(
  workspace: Workspace,
  options: DistilOptions & { dryRun?: boolean },
): Promise<DistilReport> {
  const { store, canApply, folder } = workspace;
  if (!store || !canApply)
    throw new InputError(`${folder} is not in the working tree of a git repository, where skills are kept.`);
  const { experiences, notes } = await experiencesIn(store);
  const found = await distilSkills(experiences, { ...options, keepTrace: tracesIn(store), ground: { root: folder } });
  const changes = await store.withLock('skills', () => registryOf(workspace).add(options.dryRun ? [] : found.skills));
  return {
    ...found,
    ...changes,
    problems: (await registryOf(workspace).list()).problems,
    notes: [...notes, ...found.notes],
  };
}
