import type { Patch } from '../../core/patch/model';
import { readPatch } from '../../core/patch/read';
import { InputError } from '../../core/support/errors';
import { checkIssueSize, checkPatchSize } from '../../core/support/limits';
import { parseWith } from '../../core/support/schema';
import { excerpt } from '../../core/support/text';
import { Suites } from '../../core/evidence/tests/suites';
import { changedLines, leakedLine } from './leaks';
import { proposalSchema, Refusal, type Proposal } from './proposal';

const MALFORMED = 'it is malformed';

function refusing<T>(kind: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new Refusal('format', kind, error.message) : error;
  }
}

/** All that can be told without the repository. */
export function checkFormat(value: unknown): Proposal {
  const proposal = refusing(MALFORMED, () => parseWith(proposalSchema, value, 'the task'));
  const { id, issue, test_command: test, base_commit } = proposal;
  const setup = proposal.setup_command?.trim() ? proposal.setup_command : undefined;
  for (const [field, text] of Object.entries({ id: String(id), issue, test_command: test })) {
    if (text.trim() === '') throw new Refusal('format', MALFORMED, `"${field}" is empty`);
  }
  if ([test, setup].some((command) => command?.includes('\0')))
    throw new Refusal('format', MALFORMED, 'a command holds a NUL character');
  refusing('it is too large', () => checkIssueSize(issue));

  const [bug, gold] = (['bug_patch', 'gold_patch', 'test_patch'] as const).map((field): Patch | undefined => {
    const text = proposal[field];
    if (!text?.trim()) return undefined;
    refusing('it is too large', () => checkPatchSize(field, Buffer.byteLength(text)));
    return refusing(`its ${field} cannot be read`, () => readPatch(text));
  });
  const patch = bug ?? gold;
  if (!patch || (bug && gold) || (gold && !base_commit))
    throw new Refusal('format', MALFORMED, 'it needs either a "bug_patch", or a "gold_patch" and its "base_commit"');

  // A solver's changes to tests are left out of its run, so it could never undo these.
  const suites = new Suites(test);
  const inTests = bug?.files.find(({ path }) => suites.isTestFile(path));
  if (inTests) throw new Refusal('format', 'its bug changes the tests', inTests.path);

  const [added, removed] = [changedLines(patch, '+'), changedLines(patch, '-')];
  const leak = bug ? leakedLine(issue, removed, added) : leakedLine(issue, added, removed);
  if (leak !== undefined) throw new Refusal('format', 'its issue gives away the fix', excerpt(leak));
  return { ...proposal, setup_command: setup };
}
