import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** A place for what can be made or fetched again, under `PATCHJURY_CACHE` or the system's own folder for caches. */
export function cachePath(...segments: string[]): string {
  const { PATCHJURY_CACHE: chosen, XDG_CACHE_HOME: shared, LOCALAPPDATA: local } = process.env;
  if (chosen) return resolve(chosen, ...segments);
  if (process.platform === 'win32' && local) return join(local, 'patchjury', 'Cache', ...segments);
  if (shared) return join(shared, 'patchjury', ...segments);
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache', 'patchjury', ...segments);
}
