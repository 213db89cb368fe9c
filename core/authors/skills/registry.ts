import { existsSync } from 'node:fs';
import { chmod, lstat, readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writeAtomically } from '../../support/atomic-file';
import { describeFileError, InputError, unlessMissing } from '../../support/errors';
import { decodeFile, decodeProse, slugOf } from '../../support/text';
import { isSameSkill } from './merge';
import { parseSkill, skillMarkdown, withSupport, type Skill } from './skill';

export interface StoredSkill extends Skill {
  file: string;
}

export interface SkillListing {
  folder: string;
  skills: StoredSkill[];
  /** The files that were passed over. */
  problems: { file: string; problem: string }[];
}

export interface SkillChanges {
  added: StoredSkill[];
  /** Those that were there already, and gained support. */
  strengthened: StoredSkill[];
}

const LARGEST_KB = 64;
const MOST_FILES = 500;
const MOST_SUPPORT = 50;

export function skillsFolderOf(root: string): string {
  return join(root, '.patchjury', 'skills');
}

/** A folder of skills, one Markdown file each. It may come with a repository, so links in it are never followed. */
export class SkillRegistry {
  constructor(readonly folder: string) {}

  async list(): Promise<SkillListing> {
    const { folder } = this;
    const listing: SkillListing = { folder, skills: [], problems: [] };
    const problem = await this.whyUnusable();
    if (problem) return { ...listing, problems: [{ file: folder, problem }] };
    const names = ((await unlessMissing(readdir(folder))) ?? []).filter((name) =>
      /^(?!\.|readme\.).+\.md$/i.test(name),
    );
    for (const name of names.sort().slice(0, MOST_FILES)) {
      const file = join(folder, name);
      try {
        listing.skills.push({ ...(await readSkill(file)), file });
      } catch (failure) {
        const error = describeFileError(failure, 'it');
        if (!(error instanceof InputError)) throw error;
        listing.problems.push({ file, problem: error.message });
      }
    }
    if (names.length > MOST_FILES)
      listing.problems.push({ file: folder, problem: `only its first ${MOST_FILES} files are read` });
    return listing;
  }

  /** A skill that is already there only gains support, so that a person's edits stand. */
  async add(skills: readonly Skill[]): Promise<SkillChanges> {
    const problem = await this.whyUnusable();
    if (problem) throw new InputError(`Skills cannot be written to ${this.folder}: ${problem}.`);
    const known = (await this.list()).skills;
    const changes: SkillChanges = { added: [], strengthened: [] };
    for (const skill of skills) {
      const twin = known.find((one) => isSameSkill(one, skill));
      const fresh = skill.support.filter((id) => !twin?.support.includes(id));
      const support = fresh.slice(0, Math.max(0, MOST_SUPPORT - (twin?.support.length ?? 0)));
      if (!twin) {
        const stored = { ...skill, support, file: this.freeName(skill.name) };
        await write(stored.file, skillMarkdown(stored));
        known.push(stored);
        changes.added.push(stored);
      } else if (support.length > 0) {
        const { text, encode } = decodeFile(await readFile(twin.file));
        await write(twin.file, encode(withSupport(text, support)));
        twin.support.push(...support);
        if (![...changes.added, ...changes.strengthened].includes(twin)) changes.strengthened.push(twin);
      }
    }
    return changes;
  }

  private freeName(name: string): string {
    for (let copy = 1; ; copy++) {
      const file = join(this.folder, `${slugOf(name) || 'skill'}${copy > 1 ? `-${copy}` : ''}.md`);
      if (!existsSync(file)) return file;
    }
  }

  private async whyUnusable(): Promise<string | undefined> {
    for (const step of [dirname(this.folder), this.folder]) {
      const stats = await unlessMissing(lstat(step));
      if (stats && !stats.isDirectory()) return `${step} is a link or a file, and not a folder`;
    }
    return undefined;
  }
}

async function readSkill(file: string): Promise<Skill> {
  const stats = await lstat(file);
  if (!stats.isFile()) throw new InputError('it is a link or a folder, and not a file');
  if (stats.size > LARGEST_KB * 1024) throw new InputError(`it is larger than the limit of ${LARGEST_KB} KB`);
  return parseSkill(decodeProse(await readFile(file)));
}

async function write(file: string, content: Buffer | string): Promise<void> {
  const mode = (await unlessMissing(lstat(file)))?.mode ?? 0o644;
  await writeAtomically(file, content);
  await chmod(file, mode);
}

export function problemNotes({ problems }: Pick<SkillListing, 'problems'>): string[] {
  return problems.map(({ file, problem }) => `Passed over ${file}: ${problem}.`);
}
