import { dependsOnText, isCredentialFile } from '../../patch/setup-files';
import { isFile, type FileChange, type FileState, type TreeEntry } from '../../patch/tree';
import { StoredWorkingTree } from '../../repo/checkout-form';
import { Converter } from '../../repo/converter';
import { git, splitOnNul } from '../../repo/git';
import { Repository } from '../../repo/repository';
import { decodeExactly } from '../../support/text';
import type { TrialCandidate } from './report';
import type { Suites } from './suites';

/**
 * The user's uncommitted tests, without those that a candidate has too. These are the candidate's, as when it is the
 * working tree or has been applied, and it must not set the tests that its rivals are held to.
 */
export async function testsOfUser(candidates: readonly TrialCandidate[], suites: Suites): Promise<FileChange[]> {
  const [own] = candidates.flatMap(({ base }) => (base.isOtherClone ? base.usersRoot : base.root) ?? []);
  if (own === undefined || candidates.every(({ base }) => base.commit === undefined)) return [];
  const theirs = candidates.flatMap(({ changes }) => suites.testChangesOf(changes));
  return (await uncommittedTests(own, suites)).filter(
    ({ path, after }) => !theirs.some((one) => one.path === path && isAlike(one.after, after)),
  );
}

/** How the tests on disk differ from those of HEAD, in the order of their paths. */
async function uncommittedTests(root: string, suites: Suites): Promise<FileChange[]> {
  const repository = await Repository.find(root);
  const head = repository?.isBare === false && (await repository.commitOf('HEAD'));
  if (!repository || !head) return [];
  const config = (await Converter.of(repository)).withoutPrograms();
  const listings = await Promise.all(
    [
      ['diff-index', '-z', '--name-only', '--no-renames', '--ignore-submodules', head, '--'],
      ['ls-files', '-z', '--others', '--exclude-standard'],
    ].map(async (args) => splitOnNul(decodeExactly(await git(repository.root, args, { config })))),
  );
  // A name that ends in a slash is a nested repository or worktree.
  const paths = [...new Set(listings.flat())].filter((path) => !path.endsWith('/') && suites.mayHoldTests(path)).sort();
  if (paths.length === 0) return [];
  const [committed, onDisk] = await Promise.all([
    repository.treeAt(head).read(paths),
    new StoredWorkingTree(repository).read(paths),
  ]);
  const changes = paths
    .map((path) => ({ path, before: fileOf(committed.get(path)), after: fileOf(onDisk.get(path)) }))
    .filter((change) => !isAlike(change.before, change.after) && !isNewCredential(change));
  return suites.testChangesOf(changes);
}

function fileOf(entry: TreeEntry | undefined): FileState | undefined {
  return isFile(entry) ? entry : undefined;
}

function isNewCredential({ path, before, after }: FileChange): boolean {
  return !before && isCredentialFile(path, dependsOnText(path) ? after?.content.toString() : '');
}

/** A checkout may have other line endings and modes than the commit. */
function isAlike(first: FileState | undefined, second: FileState | undefined): boolean {
  const [one, other] = [first, second].map((state) => state && decodeExactly(state.content).replaceAll('\r\n', '\n'));
  return one === other;
}
