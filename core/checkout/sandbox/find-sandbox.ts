import { existsSync } from 'node:fs';
import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../../support/errors';
import { withScratchFolder } from '../../support/scratch';
import { excerpt } from '../../support/text';
import { quoted, runShell } from '../processes';
import type { Mount, Sandbox } from './backend';
import { bubblewrap } from './bubblewrap';
import { checkConfinement, wantsSandbox, type Confinement } from './confinement';
import { seatbelt } from './seatbelt';
import { unshare } from './unshare';

export interface SandboxReport {
  /** Absent if this machine has none. */
  name?: Sandbox['name'];
  /** What it is and what it cannot do. Without one, why not, and how to get one. */
  description: string;
}

const PROBE_SECONDS = 60;
const ON_LINUX =
  'To get one, install bubblewrap and allow user namespaces. On Ubuntu 24.04, load the AppArmor profile ' +
  'bwrap-userns-restrict from the package apparmor-profiles. A container must be started so that it allows them.';

// A failure is not kept, so that a running server finds a sandbox that has just been installed.
const working = new Map<string | undefined, Sandbox>();

/** The sandbox to run in, or undefined if the user chose to do without. It throws if one is wanted and there is none. */
export async function sandboxFor(confinement: Confinement): Promise<Sandbox | undefined> {
  checkConfinement(confinement);
  if (!wantsSandbox(confinement)) return undefined;
  const found = await findSandbox();
  if (typeof found !== 'string') return found;
  throw new InputError(
    `Nothing was run. ${found} Or give --wrapper with a sandbox of your own, or --no-sandbox to run the code with all of your permissions.`,
  );
}

export async function describeSandbox(): Promise<SandboxReport> {
  const found = await findSandbox();
  if (typeof found === 'string') return { description: found };
  const limit = found.canMount
    ? ', without overlays, so installed packages and caches are read-only'
    : ', which is untried, and shares the loopback interface with your own programs';
  return { name: found.name, description: found.name + (found.canLayer ? '' : limit) };
}

/** Only running a command shows whether the system allows a sandbox. Returns why not, if it does not. */
async function findSandbox(): Promise<Sandbox | string> {
  const known = working.get(process.env.PATH);
  if (known) return known;
  const { platform } = process;
  if (platform !== 'linux' && platform !== 'darwin') {
    return `There is no sandbox on ${platform === 'win32' ? 'Windows. To get one, work in WSL 2' : platform}.`;
  }
  const ways = platform === 'darwin' ? [seatbelt()] : [true, false].flatMap((one) => [bubblewrap(one), unshare(one)]);
  const problems = new Map<string, string>();
  for (const sandbox of ways.filter((way) => way !== undefined)) {
    const problem = await problemWith(sandbox).catch(messageOf);
    if (problem === undefined) {
      working.set(process.env.PATH, sandbox);
      return sandbox;
    }
    problems.set(sandbox.name, problem);
  }
  const causes = [...problems.values()].join('; ') || 'no program for one is installed';
  return `No sandbox can be started here (${causes}).${platform === 'linux' ? ` ${ON_LINUX}` : ''}`;
}

function problemWith(sandbox: Sandbox): Promise<string | undefined> {
  return withScratchFolder(async (parent) => {
    const make = (name: string): Promise<string> => mkdtemp(join(parent, name));
    const [folder, guarded, lower] = [await make('work'), await make('guarded'), await make('lower')];
    const mounts: Mount[] = [{ kind: 'writable', from: folder, to: folder }];
    if (sandbox.canLayer) {
      await mkdir(join(lower, 'below'));
      mounts.push(
        { kind: 'layered', from: lower, to: join(lower, 'below'), over: [], upper: await make('upper') },
        { kind: 'layered', from: lower, to: await make('dropped'), over: [] },
      );
    }
    const words = await sandbox.enter({ mounts, folder, hasNetwork: false, scratch: await make('scratch') }, {});
    const writes = mounts.map(({ to }) => `echo > ${quoted(join(to, 'file'))}`);
    const { exitCode, output } = await runShell(
      `(echo > ${quoted(join(guarded, 'file'))}) 2>/dev/null; ${writes.join(' && ')}`,
      { folder, env: { PATH: '/usr/bin:/bin' }, wrapper: words.map(quoted).join(' '), timeoutSeconds: PROBE_SECONDS },
    );
    if (exitCode !== 0) return excerpt(output.trim().split('\n')[0] || `${sandbox.name} failed`, 200);
    return existsSync(join(guarded, 'file')) ? `${sandbox.name} does not keep files from being written` : undefined;
  });
}
