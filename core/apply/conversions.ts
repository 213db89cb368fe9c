import { SYMLINK } from '../patch/model';
import { isFile, type FileChange, type FileState, type Tree } from '../patch/tree';
import { attributesIn, attributesOnDisk, isAttributesFile, type AttributesByPath } from '../repo/attributes';
import { asStored, contentsOf } from '../repo/checkout-form';
import { Converter, filterRefused, type Contents } from '../repo/converter';
import type { Repository } from '../repo/repository';
import { bySubmodule } from '../repo/submodules';
import { reconcile, type WantedChange } from './reconcile';

// Candidates' changes are in the form that git stores. These functions take them to the disk or into a commit.

const LFS_POINTER = 'version https://git-lfs.github.com/spec/v1\n';

type Side = 'before' | 'after';
type Convert = (files: Contents) => Promise<Contents>;

/** Changes that fitted the files on disk as they are, such as the plain text of an encrypted file. */
export async function fromDiskForm(repository: Repository, changes: readonly FileChange[]): Promise<FileChange[]> {
  return bySubmodule(repository, changes, async (owner, all) => {
    const read = all.filter(({ before, movedFrom }) => before ?? movedFrom);
    const clean: Convert = (files) => asStored(owner, files);
    const stored = await convertSide(await convertSide(read, 'before', clean), 'after', clean);
    return all.map((change) => stored[read.indexOf(change)] ?? change);
  });
}

/** As `git apply` does, reads each file through its attributes, changes it, and writes it back through them. */
export function toDiskForm(
  repository: Repository,
  changes: readonly WantedChange[],
  disk: Tree = repository.workingTree(),
): Promise<WantedChange[]> {
  return bySubmodule(repository, changes, async (owner, all) => {
    const paths = all.map(({ path }) => path);
    const [converter, now] = await Promise.all([Converter.of(owner), attributesOnDisk(owner.root, paths)]);
    const files = owner === repository ? disk : owner.workingTree();
    // Git cannot read a file back unless it is in the encoding that the changed attributes name.
    const next = await attributesAfter(owner, files, all);
    const written = new Map(
      paths.map((path) => {
        const encoding = (next ?? now).get(path)?.['working-tree-encoding'];
        return [path, { ...now.get(path), 'working-tree-encoding': encoding }];
      }),
    );
    const isConverted = ({ path }: FileChange): boolean =>
      converter.changesOnCheckout(now.get(path)) || converter.changesOnCheckout(written.get(path));
    const converted = all.filter(isConverted);
    if (converted.length === 0) return [...all];

    const entries = await files.read(converted.map(({ path }) => path));
    const earlier = contentsOf(converted.map(({ path, before }) => [path, before]));
    const cleaned = await converter.clean(contentsOf(entries), now, earlier);
    const [done, fitted, unfitted]: [WantedChange[], WantedChange[], WantedChange[]] = [[], [], []];
    for (const change of converted) {
      const entry = entries.get(change.path);
      const current = isFile(entry) ? entry : undefined;
      const stored = current && { ...current, content: cleaned.get(change.path) ?? current.content };
      const outcome = await reconcile(change, stored);
      // Lines of ciphertext do not merge, and a fresh salt looks like an edit. The plain texts decide then.
      if (typeof outcome === 'string' || (outcome.merged && converter.filterOf(now.get(change.path)))) {
        unfitted.push(change);
      } else if (outcome.after === stored) {
        done.push({ ...change, before: current, after: current });
      } else {
        fitted.push({ ...change, before: current, after: outcome.after, keepsEdits: outcome.merged });
      }
    }
    const smudged = await convertSide(unfitted, 'before', (some) => converter.smudge(some, now));
    done.push(...(await convertSide([...fitted, ...smudged], 'after', (some) => converter.smudge(some, written))));
    return all.map((change) =>
      isConverted(change)
        ? (done.splice(
            done.findIndex(({ path }) => path === change.path),
            1,
          )[0] ?? change)
        : change,
    );
  });
}

/**
 * What `git add` would store, had the changes been applied to a checkout of `parent`. `isFromGit` says that git made
 * their blobs, so that those under a filter which the changes themselves bring in have been through it.
 */
export async function toCommitForm(
  repository: Repository,
  parent: Tree,
  changes: readonly FileChange[],
  isFromGit: boolean,
): Promise<FileChange[]> {
  const paths = changes.map(({ path }) => path);
  const [converter, committed, onDisk, next] = await Promise.all([
    Converter.of(repository),
    attributesIn(repository, parent, paths),
    attributesOnDisk(repository.root, paths),
    attributesAfter(repository, parent, changes),
  ]);
  const filterOf = (path: string): string | undefined =>
    converter.filterOf(committed.get(path)) ?? converter.filterOf(onDisk.get(path));
  const attributes = new Map(paths.map((path) => [path, { ...(next ?? committed).get(path), filter: filterOf(path) }]));
  const isPicked = (path: string): boolean =>
    ![undefined, filterOf(path)].includes(converter.filterOf(next?.get(path)));

  const earlier = contentsOf(changes.map(({ path, before }) => [path, before]));
  return convertSide(changes, 'after', async (files) => {
    const picked = [...files.keys()].filter(isPicked);
    if (picked.length > 0 && !isFromGit) throw filterRefused(picked);
    // A pointer comes back as it is, and its file may be large or far away.
    const isSettled = (path: string, content: Buffer): boolean =>
      isPicked(path) ||
      !!earlier.get(path)?.equals(content) ||
      (filterOf(path) === 'lfs' && content.toString('latin1', 0, LFS_POINTER.length) === LFS_POINTER);
    const open = new Map([...files].filter(([path, content]) => !isSettled(path, content)));
    const rewritten = new Map([...open].filter(([path]) => converter.rewrites(attributes.get(path))));
    const checkedOut = new Map([...open, ...(await converter.smudge(rewritten, attributes))]);
    return converter.clean(checkedOut, attributes, earlier);
  });
}

/** The files for which the changes name a filter that the checkout does not. It never runs on their account. */
export async function filtersBroughtIn(repository: Repository, changes: readonly FileChange[]): Promise<string[]> {
  const next = await attributesAfter(repository, repository.workingTree(), changes);
  if (!next) return [];
  const paths = changes.filter(({ after }) => after).map(({ path }) => path);
  const [converter, now] = await Promise.all([Converter.of(repository), attributesOnDisk(repository.root, paths)]);
  return paths.filter((path) => ![undefined, now.get(path)?.filter].includes(converter.filterOf(next.get(path))));
}

/** Undefined if the changes leave the attributes alone. */
async function attributesAfter(
  repository: Repository,
  tree: Tree,
  changes: readonly FileChange[],
): Promise<AttributesByPath | undefined> {
  const edits = changes.filter(({ path }) => isAttributesFile(path));
  if (edits.length === 0) return undefined;
  const read: Tree['read'] = async (paths) => {
    const entries = new Map(await tree.read(paths));
    for (const { path, after } of edits) {
      if (after) entries.set(path, after);
      else entries.delete(path);
    }
    return entries;
  };
  const paths = changes.map(({ path }) => path);
  return attributesIn(repository, { read }, paths);
}

/** In as few batches as it can: a path recurs where several candidates change it. */
async function convertSide<T extends FileChange>(changes: readonly T[], side: Side, convert: Convert): Promise<T[]> {
  const batches: Map<string, Buffer>[] = [];
  const places = changes.map(({ path, [side]: state }) => {
    if (!state || state.mode === SYMLINK) return -1;
    const free = batches.findIndex((batch) => !batch.has(path));
    const place = free === -1 ? batches.push(new Map()) - 1 : free;
    batches[place]?.set(path, state.content);
    return place;
  });
  const results = await Promise.all(batches.map(convert));
  return changes.map((change, index) => {
    const state: FileState | undefined = change[side];
    const content = results[places[index] ?? -1]?.get(change.path);
    return state && content ? { ...change, [side]: { ...state, content } } : change;
  });
}
