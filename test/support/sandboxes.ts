import { delimiter } from 'node:path';
import { vi } from 'vitest';
import { findProgram } from '../../core/checkout/sandbox/backend';
import { withCheckouts } from '../../core/checkout/checkouts';
import type { Checkout } from '../../core/checkout/checkout';
import type { TrialOptions } from '../../core/checkout/options';
import type { Folder } from './folder';

const REFUSES = '#!/bin/sh\necho "${0##*/}: Operation not permitted" >&2; exit 1\n';
const refusing = (program: string, condition: string) =>
  `#!/bin/sh\nif ${condition}; then echo 'no overlays' >&2; exit 1; fi\nexec ${findProgram(program)} "$@"\n`;

/** Other machines, as the programs that they would have on the PATH. */
export const MACHINES = {
  'as it is': {},
  'without bubblewrap': { bwrap: REFUSES },
  'with an old bubblewrap alone': { unshare: REFUSES, bwrap: refusing('bwrap', 'echo "$*" | grep -q overlay-src') },
  'without bubblewrap or overlays': { bwrap: REFUSES, mount: refusing('mount', 'grep -q userxattr fstab') },
  'without user namespaces': { bwrap: REFUSES, unshare: REFUSES },
};

export function pretend(machine: keyof typeof MACHINES, outer: Folder) {
  const programs = Object.entries(MACHINES[machine]).map(([name, executable]) => [name, { executable }]);
  const { root } = outer.folder('programs').write(Object.fromEntries(programs));
  vi.stubEnv('PATH', [root, process.env.PATH].join(delimiter));
}

/** Runs `work` with a way to make checkouts of the repository's HEAD. */
export function inCheckouts<T>(
  repo: Folder,
  options: TrialOptions,
  work: (open: () => Promise<Checkout>) => Promise<T>,
) {
  return withCheckouts({ root: repo.root, commit: 'HEAD' }, options, undefined, ({ open }) =>
    work(() => open(options)),
  );
}

/** What the test command prints, after the setup. */
export function outputOf(repo: Folder, options: TrialOptions & { test: string }) {
  return inCheckouts(repo, options, async (open) => {
    const checkout = await open();
    return ((await checkout.setUp()) ?? (await checkout.run(options.test))).output.trim();
  });
}
