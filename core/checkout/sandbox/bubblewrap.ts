import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { findProgram, type Mount, type Sandbox } from './backend';

export function bubblewrap(canLayer: boolean): Sandbox | undefined {
  const program = findProgram('bwrap');
  if (!program) return undefined;
  return {
    name: 'bubblewrap',
    canMount: true,
    canLayer,
    async enter({ mounts, folder, hasNetwork, scratch }) {
      const words = [program, '--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'];
      if (hasNetwork) words.push('--share-net');
      // Root needs no capability to write the kernel's settings.
      words.push('--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys');
      for (const mount of mounts) words.push(...(await wordsFor(mount, scratch)));
      return [...words, '--chdir', folder, '--'];
    },
  };
}

async function wordsFor(mount: Mount, scratch: string): Promise<string[]> {
  const { from, to } = mount;
  if (mount.kind !== 'layered') return [mount.kind === 'writable' ? '--bind' : '--ro-bind', from, to];
  const layers = [from, ...mount.over].flatMap((layer) => ['--overlay-src', layer]);
  return mount.upper === undefined
    ? [...layers, '--tmp-overlay', to]
    : [...layers, '--overlay', mount.upper, await mkdtemp(join(scratch, 'work-')), to];
}
