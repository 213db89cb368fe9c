// What becomes of real patches when they are read and applied, and where another checkout's reader differs.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { readLabelledData } from '../../lab/data/labelled-data';
import { pathsNeededBy } from '../../core/patch/apply';
import { tryReadPatch } from '../../core/patch/read';
import { baseOf, type Base } from '../../core/evidence/examine';
import { RepositoriesFolder } from '../../core/repo/repositories-folder';
import { Folder, PROJECT } from '../support/folder';

const { data, repos, against } = new Command()
  .requiredOption('--data <path>', 'labelled groups')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .requiredOption('--against <dir>', 'a checkout of the version to compare with')
  .parse()
  .opts();

async function readerIn(checkout: string) {
  const { readPatch }: typeof import('../../core/patch/read') = await import(join(checkout, 'core/patch/read.ts'));
  const { fitToBase }: typeof import('../../core/evidence/examine') = await import(
    join(checkout, 'core/evidence/examine.ts')
  );
  return async (text: string, base?: Base): Promise<{ refusal?: string; result?: string }> => {
    try {
      const { files, recoveries } = readPatch(text);
      const read = files.map(({ kind, oldPath, path, hunks }) => [
        kind,
        oldPath,
        path,
        hunks.map(({ lines }) => lines),
      ]);
      const hash = createHash('sha1').update(JSON.stringify([read, recoveries]));
      const applied = base && (await fitToBase({ files, recoveries }, [base]));
      for (const { path, after } of applied?.changes ?? [])
        hash.update(`${path} ${after?.mode}`).update(after?.content ?? '');
      return { result: hash.update(JSON.stringify(applied?.recoveries ?? [])).digest('hex') };
    } catch (error) {
      if (!(error instanceof Error) || !/^(Patch|Input)Error$/.test(error.name)) throw error;
      return { refusal: error.message };
    }
  };
}

/** Asks `git apply` with an index of its own, so that the repository is only read. */
function gitAccepts(patch: string, { origin }: Base, index: string) {
  const options = { cwd: origin.root, env: { ...process.env, GIT_INDEX_FILE: index } };
  spawnSync('git', ['read-tree', origin.commit!], options);
  return spawnSync('git', ['apply', '--cached', '--check'], { ...options, input: patch }).status === 0;
}

async function main(scratch: Folder) {
  const [ours, theirs] = [await readerIn(PROJECT), await readerIn(resolve(against))];
  const folder = await RepositoriesFolder.open(repos);
  const counts = new Map<string, number>();
  for (const issue of await readLabelledData(data)) {
    const found = await folder.find(issue.repo, issue.base_commit);
    const base = typeof found === 'string' ? undefined : baseOf(found);
    const patches = issue.candidates.flatMap(({ patch }) => tryReadPatch(patch) ?? []);
    await base?.tree.read(patches.flatMap(pathsNeededBy)).catch(() => undefined);
    for (const { id, patch, resolved } of issue.candidates) {
      const [now, then] = [await ours(patch, base), await theirs(patch, base)];
      const change = now.refusal ? 'newly refused' : then.refusal ? 'newly accepted' : 'another result';
      const outcome = now.result !== then.result ? change : now.refusal ? 'refused by both' : 'the same result';
      const key = `${base ? 'applied' : 'only read'}: ${outcome}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
      if (outcome !== change) continue;
      const git = base ? gitAccepts(patch, base, scratch.path('index')) : 'not asked';
      console.log(
        `${id} ${issue.id} ${outcome}; resolved: ${resolved}; git apply: ${git}; ${now.refusal ?? then.refusal ?? ''}`,
      );
    }
  }
  for (const [key, count] of [...counts].sort()) console.log(`${String(count).padStart(6)} ${key}`);
}

const scratch = Folder.temporary();
void main(scratch).finally(() => scratch.remove());
