import { askGit } from '../repo/git';
import { stampsOfFiles } from '../repo/listing';
import { listOf, readable } from '../support/text';

/** An agent runs with the user's permissions, and can leave its checkout. The function that this gives says whether one has. */
export async function watchUsersTree(root: string, agent: string): Promise<() => Promise<string | undefined>> {
  const look = async (): Promise<Map<string, string>> => {
    // A bare repository has no files.
    const stamps = await stampsOfFiles(root).catch(() => new Map<string, string>());
    return stamps.set('the current commit', (await askGit(root, ['rev-parse', '--quiet', '--verify', 'HEAD'])) ?? '');
  };
  const before = await look();
  return async () => {
    const after = await look();
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
      // Finished candidates may be written into a folder of the project.
      (path) => before.get(path) !== after.get(path) && !/(^|\/)(gen|attempt)-[\d-]+\.patch$/.test(path),
    );
    if (changed.length === 0) return undefined;
    return (
      `Your own working tree changed while ${agent} ran: ${listOf(changed.map(readable), 5)}. ` +
      'If that was not you, the agent wrote outside its checkout. Nothing was undone: see "git status".'
    );
  };
}
