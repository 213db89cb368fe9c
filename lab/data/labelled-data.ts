import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { InputError } from '../../core/support/errors';
import { readRecords } from '../../core/support/json-lines';

const issueFields = {
  id: z.string(),
  issue: z.nullish(z.string()),
  repo: z.nullish(z.string()),
  base_commit: z.nullish(z.string()),
  fold: z.nullish(z.int()),
  gold_patch: z.nullish(z.string()),
};
const candidateFields = {
  id: z.string(),
  patch: z.string(),
  resolved: z.boolean(),
  system: z.nullish(z.string()),
  traceback: z.nullish(z.string()),
};

const inlineGroup = z.object({
  ...issueFields,
  pool: z.optional(z.string()),
  candidates: z.array(z.object(candidateFields)),
});
const taskRow = z.object(issueFields);
const candidateRow = z.object({ ...candidateFields, task: z.string() });
const groupRow = z.object({ task: z.string(), pool: z.string(), candidates: z.array(z.string()) });

export type LabelledCandidate = z.infer<typeof inlineGroup>['candidates'][number];

export interface LabelledIssue extends z.infer<typeof taskRow> {
  candidates: LabelledCandidate[];
  /** The fixed groups that figures are reported on, as indexes into `candidates`. */
  groups: { pool: string; members: number[] }[];
}

/** Reads a file of labelled groups, or a folder with the tables `tasks`, `candidates` and `groups`. */
export async function readLabelledData(path: string): Promise<LabelledIssue[]> {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const all = isFolder ? await readTables(path) : await readGroups(path);
  const issues = all.filter((issue) => issue.candidates.length > 0);
  if (issues.length === 0) throw new InputError(`${path} holds no labelled candidates`);
  return issues;
}

async function readGroups(file: string): Promise<LabelledIssue[]> {
  return (await readRecords(file, inlineGroup)).map(({ pool = 'all', ...issue }) => ({
    ...issue,
    groups: [{ pool, members: [...issue.candidates.keys()] }],
  }));
}

export function tableIn(folder: string, name: string): string {
  const file = [`${name}.jsonl`, `${name}.jsonl.gz`].map((base) => join(folder, base)).find(existsSync);
  if (!file) throw new InputError(`${folder} has no ${name}.jsonl or ${name}.jsonl.gz`);
  return file;
}

async function readTables(folder: string): Promise<LabelledIssue[]> {
  const tasks = await readRecords(tableIn(folder, 'tasks'), taskRow);
  const issues = new Map(
    tasks.map((task): [string, LabelledIssue] => [task.id, { ...task, candidates: [], groups: [] }]),
  );
  const issueOf = (task: string): LabelledIssue => {
    const issue = issues.get(task);
    if (!issue) throw new InputError(`${folder}: the task "${task}" is not in the tasks table`);
    return issue;
  };

  for (const { task, ...candidate } of await readRecords(tableIn(folder, 'candidates'), candidateRow)) {
    issueOf(task).candidates.push(candidate);
  }
  for (const { task, pool, candidates } of await readRecords(tableIn(folder, 'groups'), groupRow)) {
    const issue = issueOf(task);
    const members = candidates.map((id) => issue.candidates.findIndex((candidate) => candidate.id === id));
    if (members.includes(-1)) throw new InputError(`${folder}: a group of "${task}" names a candidate that it lacks`);
    if (members.length > 0) issue.groups.push({ pool, members });
  }
  return [...issues.values()];
}
