import type { FileChange } from '../patch/tree';
import { mergeContents } from '../repo/merge-file';
import type { Plan } from './plan';

export function reversed(changes: readonly FileChange[]): FileChange[] {
  return changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
}

/** The files and hunks of an apply that the plan of its undo did not find, as when only some have been stashed. */
export async function notReversed(applied: readonly FileChange[], plan: Plan): Promise<FileChange[]> {
  const found = new Map(plan.changes.map(({ path, before }) => [path, before]));
  const remains: FileChange[] = [];
  for (const change of applied) {
    const { path, before, after } = change;
    const current = found.get(path);
    if (!found.has(path)) {
      remains.push(change);
    } else if (current && before && after && plan.merged.includes(path)) {
      const content = await mergeContents(current.content, before.content, after.content);
      if (content && !content.equals(current.content))
        remains.push({ path, before: current, after: { ...current, content } });
    }
  }
  return remains;
}
