import { posix } from 'node:path';

/** A narrow view cuts off the end of a name, so a folder is left out if it is the only one that candidates share. */
export function shortNameOf(id: string, allIds: readonly string[]): string {
  const folders = allIds.filter((one) => one.includes('/')).map((one) => posix.dirname(one));
  const shared = new Set(folders.filter((folder, index) => folders.indexOf(folder) < index));
  const name = posix.basename(id);
  return shared.size === 1 && shared.has(posix.dirname(id)) && !allIds.includes(name) ? name : id;
}
