import { sourceEditOf } from '../agreement/source-edit';
import { applyPatch } from '../patch/apply';
import { patchFromChanges } from '../patch/from-changes';
import { SUBMODULE } from '../patch/model';
import { readPatch } from '../patch/read';
import { safePath } from '../patch/safe-path';
import { isCredentialFile, packagesFolderOf } from '../patch/setup-files';
import { isFile, type FileChange, type Tree } from '../patch/tree';
import { baseOf, type Examined } from '../evidence/examine';
import { inspectAll, type ReviewTools } from '../evidence/review/inspect';
import { attributesOnDisk } from '../repo/attributes';
import { askGit, GitOutputTooLarge, splitOnNul } from '../repo/git';
import type { Repository } from '../repo/repository';
import type { Assessment } from '../evidence/review/assessment';
import { assess } from '../evidence/review/review';
import { reviewedFiles } from '../evidence/review/reviewed-file';
import { InputError } from '../support/errors';
import { patchTooLarge } from '../support/limits';
import type { Control } from '../support/progress';
import { decodeSource } from '../support/text';
import { diffOfWorktree } from '../sources/git-sources';

/** Reviews the user's own work, with their editor's unsaved text laid over the disk. */
export async function reviewOwnChanges(
  repository: Repository,
  unsaved: ReadonlyMap<string, string>,
  dismissed: ReadonlySet<string>,
  tools: ReviewTools,
  control: Control,
): Promise<Assessment> {
  const context = {
    repository,
    target: await repository.commitOf('HEAD'),
    targetWasNamed: false,
    leaveOut: new Set<string>(),
    signal: control.signal,
  };
  const { patch: text, baseCommit } = await diffOfWorktree(repository, context).catch((error: unknown) => {
    throw error instanceof GitOutputTooLarge ? patchTooLarge('Your change') : error;
  });
  const base = baseOf({ repository, commit: baseCommit });
  const diff = text === '' ? undefined : readPatch(text);
  const hasFiles = diff?.files.some(({ oldMode, newMode }) => oldMode !== SUBMODULE && newMode !== SUBMODULE);
  const saved = diff && hasFiles ? (await applyPatch(diff, base.tree)).changes : [];
  const changes = await withUnsaved(saved, unsaved, base.tree, repository);

  const patch = patchFromChanges(changes);
  const files = await reviewedFiles(patch, changes, tools.syntax);
  const own: Examined = {
    id: 'your changes',
    status: 'ranked',
    checked: true,
    recoveries: [],
    notes: [],
    files,
    edit: sourceEditOf(patch),
    fitted: { changes, base },
    preferredBase: base,
  };
  const { findings = [], impact = [] } = (await inspectAll('', [own], tools, control)).get(own) ?? {};
  return { ...assess(findings, dismissed), impact };
}

async function withUnsaved(
  saved: readonly FileChange[],
  unsaved: ReadonlyMap<string, string>,
  base: Tree,
  { root }: Repository,
): Promise<FileChange[]> {
  if (unsaved.size === 0) return [...saved];
  const paths = [...unsaved.keys()].filter(isInsideTree);
  const ignored = await askGit(root, ['check-ignore', '-z', '--stdin'], {
    input: paths.join('\0'),
    env: { GIT_LITERAL_PATHSPECS: '0' },
  });
  const [entries, attributes] = await Promise.all([base.read(paths), attributesOnDisk(root, paths)]);
  const changes = new Map(saved.map((change) => [change.path, change]));
  for (const path of paths.filter((one) => !splitOnNul(ignored).includes(one))) {
    const entry = entries.get(path);
    const before = isFile(entry) ? entry : undefined;
    if (!before && (isCredentialFile(path, unsaved.get(path)) || packagesFolderOf(path))) continue;
    // A filtered file counts as it was last saved, in the form that git stores.
    if ((attributes.get(path)?.filter ?? 'unset') !== 'unset') continue;
    // An editor's text has its own line endings and no byte order mark, neither of which is an edit.
    const text = decodeSource(Buffer.from(unsaved.get(path) ?? ''));
    const content = Buffer.from(before?.content.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
    if (before && decodeSource(before.content) === text) changes.delete(path);
    else changes.set(path, { ...changes.get(path), path, before, after: { mode: before?.mode ?? '100644', content } });
  }
  return [...changes.values()];
}

function isInsideTree(path: string): boolean {
  try {
    return safePath(path) === path;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
