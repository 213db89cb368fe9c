import { rmSync } from 'node:fs';
import { abandonedFolders, EVERYTHING, makeOwnedFolder, removeFolder } from '../support/scratch';
import { endProcessesUnder } from './processes';

// The path of a Unix socket may be about 100 bytes long, and the user's temporary folder can take up half of that.
const SHORT_PARENT = process.platform === 'win32' ? undefined : '/tmp';

/**
 * Runs `work` with a folder, and on demand another with a short path. Both are removed however the trial ends.
 * Those of a killed trial go at the next.
 */
export async function withTrialFolder<T>(
  work: (folder: string, shortFolder: () => Promise<string>) => Promise<T>,
): Promise<T> {
  await removeAbandoned();
  const folder = await makeOwnedFolder('trial');
  const folders = [folder];
  let short: Promise<string> | undefined;
  const makeShort = async (): Promise<string> => {
    const made = await makeOwnedFolder('trial', SHORT_PARENT);
    folders.push(made);
    return made;
  };
  const atForcedExit = (): void => {
    endProcessesUnder(folder);
    try {
      for (const one of folders) rmSync(one, EVERYTHING);
    } catch {
      // The next trial removes the rest.
    }
  };
  process.once('exit', atForcedExit);
  try {
    return await work(folder, () => (short ??= makeShort()));
  } finally {
    await Promise.all(folders.map(removeFolder)).finally(() => process.off('exit', atForcedExit));
  }
}

/** Removes the temporary folders of killed processes, and ends the tests still running in them. It never fails. */
export async function removeAbandoned(): Promise<void> {
  for (const parent of [undefined, SHORT_PARENT]) {
    for (const folder of await abandonedFolders(undefined, parent).catch(() => [])) {
      endProcessesUnder(folder);
      await removeFolder(folder).catch(() => undefined);
    }
  }
}
