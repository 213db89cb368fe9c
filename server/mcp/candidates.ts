import { InputError, LIMITS, type Source } from '../../core';
import { z } from './mcp-sdk';
import type { Visit } from './scope';

/** The ways to name several candidates. */
export const candidateFields = {
  candidates: z
    .array(z.string().min(1))
    .max(LIMITS.candidates)
    .optional()
    .describe(
      'Patch files, folders of them, worktrees, branches, commits, ranges or stashes. Paths are relative to the repository, and "." is its uncommitted work. No URLs.',
    ),
  patches: z
    .array(z.strictObject({ id: z.string().min(1).max(200), patch: z.string() }))
    .max(LIMITS.candidates)
    .optional()
    .describe(
      'Patches as text, each with a name of your choice: unified diffs, "*** Begin Patch" envelopes or SEARCH/REPLACE blocks.',
    ),
  worktrees: z.boolean().optional().describe("Also take each of the repository's other worktrees as a candidate."),
};

export async function sourcesOf(
  { candidates = [], patches = [], worktrees }: z.infer<z.ZodObject<typeof candidateFields>>,
  { jury, sourceOf }: Visit,
): Promise<Source[]> {
  const others = worktrees ? await jury.worktrees() : [];
  if (worktrees && others.length === 0) throw new InputError('This folder has no other git worktree.');
  const sources: Source[] = [
    ...(await Promise.all([...new Set([...candidates, ...others.map(({ id }) => id)])].map(sourceOf))),
    ...patches.map(({ id, patch }) => ({ id, text: patch })),
  ];
  if (sources.length === 0) throw new InputError('Give "candidates", "patches" or "worktrees".');
  const repeated = sources.find(({ id }, index) => sources.findIndex((other) => other.id === id) < index);
  if (repeated) throw new InputError(`Two candidates have the id ${repeated.id}.`);
  return sources;
}
