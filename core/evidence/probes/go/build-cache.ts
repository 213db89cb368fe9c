import { mkdir } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { Checkout } from '../../../checkout/checkout';
import { trialEnvironment } from '../../../checkout/environment';
import { runShell } from '../../../checkout/processes';
import { cachePath } from '../../../support/cache-folder';
import { PROBE_LIMITS } from '../script';

/** What the runner imports. */
export const RUNNER_NEEDS = ['fmt', 'hash/fnv', 'io/ioutil', 'runtime/debug', 'sort', 'strings', 'time'];

const oneAtATime = pLimit(1);
const built = new Set<string>();

/**
 * For a sandbox whose Go cache is cold, where every checkout would compile the standard library again.
 * That is done once outside, where nothing of the project is read, and each checkout gets a copy that it alone can spoil.
 */
export function warmCacheIn(checkout: Checkout, standard: readonly string[]): Promise<string> {
  return oneAtATime(async () => {
    const folder = cachePath('go-build');
    // The names come from the sandbox. A path with no dot in it can only be of the standard library.
    const missing = standard.filter(
      (path) => /^[a-z][a-z\d]*(\/[a-z\d]+)*$/.test(path) && !built.has(`${folder} ${path}`),
    );
    if (missing.length > 0) {
      await mkdir(folder, { recursive: true });
      const own = { GOCACHE: folder, GOTOOLCHAIN: 'local', GOPROXY: 'off', GOWORK: 'off', GO111MODULE: 'on' };
      const env = { ...trialEnvironment(process.env, (path) => path), ...own };
      await runShell(`go list -e -export ${missing.join(' ')}`, {
        folder,
        env,
        timeoutSeconds: PROBE_LIMITS.setupMs / 1000,
      });
      for (const path of missing) built.add(`${folder} ${path}`);
    }
    return checkout.provideCopy('go-build', folder);
  });
}
