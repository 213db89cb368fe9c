import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { IDENTITY } from '../../core/authors/freeze';
import type { FileChange } from '../../core/patch/tree';
import { git } from '../../core/repo/git';
import type { Repository } from '../../core/repo/repository';
import { renamePatiently } from '../../core/support/atomic-file';
import { encodeExactly } from '../../core/support/text';

/**
 * Makes a bare repository whose only commit is the broken state, and returns that commit. It has no parent and shares
 * no objects with the original or with another task, since each of those holds the fix.
 */
export async function writeSolverView(
  { root, commonDirectory }: Repository,
  { commit, bug }: { commit: string; bug: readonly FileChange[] },
  folder: string,
  signal?: AbortSignal,
): Promise<string> {
  const draft = `${folder}.unfinished`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { recursive: true });
  const env = { ...IDENTITY, GIT_DIR: draft };
  const run = async (args: string[], input?: Buffer): Promise<string> =>
    (await git(draft, args, { env, input, signal, config: { 'core.splitIndex': 'false' } })).toString().trim();
  const format = (await git(root, ['rev-parse', '--show-object-format'])).toString().trim();
  await run(['init', '--quiet', '--bare', '--template=', '--initial-branch=main', `--object-format=${format}`]);
  const borrowed = join(draft, 'objects', 'info', 'alternates');
  await writeFile(borrowed, join(commonDirectory, 'objects'));

  await run(['read-tree', commit]);
  const entries: string[] = [];
  for (const { path, after } of bug) {
    const blob = after ? await run(['hash-object', '-w', '--stdin'], after.content) : '0'.repeat(commit.length);
    entries.push(`${after?.mode ?? 0} ${blob}\t${path}\0`);
  }
  await run(['update-index', '-z', '--index-info'], encodeExactly(entries.join('')));
  const view = await run(['commit-tree', '--no-gpg-sign', '-m', 'Start', await run(['write-tree'])]);
  await run(['update-ref', 'HEAD', view]);
  await run(['pack-objects', '--quiet', '--revs', join('objects', 'pack', 'pack')], Buffer.from(`${view}\n`));
  await Promise.all([rm(borrowed), rm(join(draft, 'index'))]);

  await rm(folder, { recursive: true, force: true });
  await renamePatiently(draft, folder);
  return view;
}
