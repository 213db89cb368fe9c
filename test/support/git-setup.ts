import { Engine } from '../../core/engine';
import { scratch } from './fixtures';
import { Folder, type Files } from './folder';

export const open = (folder: Folder) => new Engine().openWorkspace(folder.root);
export const source = (location: string) => ({ id: location, location });

/** `settings` are in force from the first commit on. */
export function repositoryWith(files: Files, settings: Record<string, string> = {}, outer = scratch()) {
  const repo = outer.folder('repo');
  repo.git('init', '-q', '-b', 'main');
  for (const [key, value] of Object.entries(settings)) repo.git('config', key, value);
  return { outer, repo: repo.commit(files) };
}

export function worktreeOf(repo: Folder, name = 'agent') {
  repo.git('worktree', 'add', '-q', '-b', name, `../${name}`);
  return new Folder(repo.path(`../${name}`));
}

export async function load(repo: Folder, location: string) {
  const [loaded] = (await (await open(repo)).load({ sources: [source(location)] })).loaded;
  const text = String(loaded!.patch);
  return {
    text,
    notes: loaded!.notes.join(' '),
    paths: [...text.matchAll(/^diff --git .* b\/(.*)$/gm)].map((m) => m[1]),
  };
}

export async function apply(repo: Folder, location: string, branch?: string) {
  const workspace = await open(repo);
  return workspace.applyChosen([await workspace.toChosen(source(location))], { branch });
}

export const undo = async (repo: Folder) => (await open(repo)).undo();
