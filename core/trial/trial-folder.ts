import { rmSync } from 'node:fs';
import { abandonedFolders, EVERYTHING, makeOwnedFolder, removeFolder } from '../support/scratch';
import { endProcessesUnder } from './processes';

/** Runs `work` with a folder that is removed however the trial ends. That of a killed trial goes at the next. */
export async function withTrialFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  await removeAbandoned();
  const folder = await makeOwnedFolder('trial');
  const atForcedExit = (): void => {
    endProcessesUnder(folder);
    try {
      rmSync(folder, EVERYTHING);
    } catch {
      // The next trial removes the rest.
    }
  };
  process.once('exit', atForcedExit);
  try {
    return await work(folder);
  } finally {
    await removeFolder(folder).finally(() => process.off('exit', atForcedExit));
  }
}

/** Removes the temporary folders of killed processes, and ends the tests still running in them. It never fails. */
export async function removeAbandoned(): Promise<void> {
  for (const folder of await abandonedFolders().catch(() => [])) {
    endProcessesUnder(folder);
    await removeFolder(folder).catch(() => undefined);
  }
}
