import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** `from` is on the user's disk, and `to` is where the command finds it. */
export type Mount =
  | { kind: 'writable' | 'read-only'; from: string; to: string }
  | {
      /** Looks writable, but the writes go to `upper`, or without one are dropped when the command ends. */
      kind: 'layered';
      from: string;
      to: string;
      /** Folders that are laid over `from`, the topmost last. */
      over: string[];
      upper?: string;
    };

/** All that one command may reach, beyond the system's own files, which it may read. */
export interface Reach {
  /** Outermost first. Each mount point exists. */
  mounts: Mount[];
  /** The working folder. */
  folder: string;
  hasNetwork: boolean;
  /** An empty folder for the backend's own files, out of the command's reach. */
  scratch: string;
}

export interface Sandbox {
  name: 'bubblewrap' | 'unshare' | 'sandbox-exec';
  /** Whether it can show a folder at another path. One that cannot only allows and forbids. */
  canMount: boolean;
  canLayer: boolean;
  /** The words to put in front of a program and its arguments. */
  enter: (reach: Reach, env: Readonly<Record<string, string>>) => Promise<string[]>;
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The sandbox's own programs run before it holds, so a project's packages must not be able to supply one. */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return [...folders.filter((folder) => isAbsolute(folder) && !folder.includes('node_modules')), '/usr/sbin', '/sbin']
    .map((folder) => join(folder, name))
    .find(isExecutable);
}
