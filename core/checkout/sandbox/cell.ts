import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { cachePath } from '../../support/cache-folder';
import { sha256 } from '../../support/hash';
import { removeFolder } from '../../support/scratch';
import { CHECKOUT_VARIABLE, quoted, runShell, type ShellOptions, type ShellResult } from '../processes';
import type { Mount, Sandbox } from './backend';
import { throughGateway } from './gateway';
import { homeFolders, isWithin, realPathOf, statOf, textOf } from './paths';
import { HOME_VARIABLES, type ToolHomes } from './tool-homes';
import { View } from './view';

/** What a checkout asks of the sandbox. */
export interface CellPlan {
  /** A folder for the sandbox's own files. */
  aside: string;
  /** The checkout and all that belongs to it. */
  mounts: Mount[];
  /** Beyond the home and the system's usual places. */
  hidden: string[];
  toolchains: string[];
  /** What the user named, which is shown even if it is a whole hidden folder. */
  named: string[];
  homes: ToolHomes;
  usesGo: boolean;
}

export interface CellRun extends Omit<ShellOptions, 'wrapper'> {
  env: Record<string, string>;
  /** The working folder, as the command sees it. */
  seenFolder: string;
  hasNetwork: boolean;
  /** For a command that installs packages: the hosts that it may reach beside public ones. */
  packageHosts?: ReadonlySet<string>;
  /** For this command alone. */
  mounts: Mount[];
}

// People's files, and the sockets of their sessions and of services such as Docker.
const PRIVATE = '/home /root /Users /mnt /media /Volumes /tmp /var/tmp /var/folders /run /var/run /var/mail'.split(' ');
const SYSTEM_SECRETS = ['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-'];
// It stays as the first process, which the kernel treats specially, and tells us that the sandbox stands.
const FIRST_PROCESS = `printf %s "$0"; ${CHECKOUT_VARIABLE}=$PWD "$@"; exit $?`;

/** The sandbox of one checkout. Its home and temporary folder last from one command to the next. */
export class Cell {
  private readonly view: View;
  /** The layered mounts whose writes are kept only for a command with a network, which may have downloaded. */
  private readonly downloads = new Set<Mount>();

  constructor(
    private readonly sandbox: Sandbox,
    private readonly plan: CellPlan,
  ) {
    const { aside, homes, mounts, toolchains, named } = plan;
    const view = (this.view = new View(join(aside, 'private')));
    const personal = [...PRIVATE, tmpdir(), ...homeFolders(), ...homes.folders, cachePath()];
    const hidden = [...personal, ...plan.hidden].flatMap((path) => realPathOf(path) ?? []);
    for (const folder of [...personal, ...plan.hidden].sort((a, b) => a.length - b.length)) view.hide(folder);
    for (const mount of mounts) view.mount(mount);
    // A variable such as PYTHONPATH may name the whole home folder.
    const isTooWide = (path: string): boolean => hidden.some((folder) => isWithin(realPathOf(path) ?? path, folder));
    const shown = [...toolchains.filter((path) => !isTooWide(path)), ...named, '/etc/resolv.conf'];
    for (const path of shown.sort((a, b) => a.length - b.length)) view.show(path);
    for (const path of homes.stores) this.addCache(path, false);
    for (const path of [...homes.caches, homes.goBuilds]) this.addCache(path, true);
    for (const [path, text] of homes.settings) view.put(path, text);
    view.furnish();
  }

  /** The variables that lead tools to the stand-ins, where those cannot be shown at the real paths. */
  variables(env: Readonly<Record<string, string>>): Record<string, string> {
    const { canMount } = this.sandbox;
    const standIn = (path = homedir()): string | undefined => this.view.onDisk(realPathOf(path) ?? path);
    if (canMount) return standIn() === undefined ? { HOME: '/var/tmp' } : {};
    const names = HOME_VARIABLES.filter((name) => name in env);
    const home = standIn() ?? '';
    return {
      ...Object.fromEntries(names.map((name) => [name, standIn(env[name]) ?? home])),
      GOCACHE: join(home, 'go-build'),
      GRADLE_USER_HOME: join(home, '.gradle'),
      MAVEN_OPTS: `${env.MAVEN_OPTS ?? ''} -Duser.home=${home}`.trim(),
    };
  }

  /** Whether the command lacks what the user has at this real path. */
  hides(path: string): boolean {
    return this.view.isHidden(path) && !existsSync(this.view.onDisk(path) ?? path);
  }

  run(command: string, options: CellRun): Promise<ShellResult> {
    const { hasNetwork, packageHosts: hosts, env, mounts } = options;
    if (hasNetwork || !hosts) return this.enter(command, options);
    // Where the loopback interface is the user's own, a gateway would keep nothing from the command.
    if (!this.sandbox.canMount) return this.enter(command, { ...options, hasNetwork: true });
    return throughGateway({ command, env }, { folder: join(this.plan.aside, 'gateway'), hosts }, (passage) =>
      this.enter(passage.command, { ...options, env: passage.env, mounts: [...mounts, ...passage.mounts] }),
    );
  }

  private async enter(command: string, options: CellRun): Promise<ShellResult> {
    const { sandbox, view, plan } = this;
    const { hasNetwork, seenFolder, env } = options;
    const mayDownload = hasNetwork || options.packageHosts !== undefined;
    const covers = this.covers();
    const mounts = [...view.mounts, ...options.mounts, ...covers]
      .map((mount) => (this.downloads.has(mount) && !mayDownload ? withWritesDropped(mount) : mount))
      .sort((a, b) => a.to.length - b.to.length);
    await view.prepare(mounts, sandbox.canMount);
    // A command that keeps running must not lose its own to the next.
    const scratch = join(plan.aside, options.talk ? `scratch-${randomUUID()}` : 'scratch');
    await removeFolder(scratch);
    mkdirSync(scratch, { recursive: true });
    const started = `${randomUUID()}\n`;
    const words = await sandbox.enter({ mounts, folder: seenFolder, hasNetwork, scratch }, env);
    const wrapper = [...words, '/bin/sh', '-c', FIRST_PROCESS, started].map(quoted).join(' ');
    const result = await runShell(command, { ...options, wrapper });
    const start = result.output.indexOf(started);
    if (start !== -1) return { ...result, output: result.output.slice(start + started.length) };
    if (result.exitCode === undefined) return result;
    // A server has closed its socket since it was listed, which leaves nothing to mount over. The command has not run.
    if (!options.talk && covers.some(({ to }) => !existsSync(to))) return this.enter(command, options);
    // This must not count against a candidate.
    throw new Error(`The sandbox (${sandbox.name}) did not start: ${result.output.trim()}`);
  }

  /** A cache that cannot be layered is read-only, or if its tool must write to it, empty. */
  private addCache(path: string, mustWrite: boolean): void {
    const { view, plan } = this;
    const real = realPathOf(path);
    if (!real || !statOf(real)?.isDirectory()) return;
    const isGoBuilds = path === plan.homes.goBuilds;
    if (!this.sandbox.canLayer || (isGoBuilds && !plan.usesGo)) {
      if (mustWrite) view.hide(path);
      else view.show(path);
      return;
    }
    const upper = join(plan.aside, 'caches', sha256(real).slice(0, 12));
    mkdirSync(upper, { recursive: true });
    const mount: Mount = { kind: 'layered', from: real, to: real, over: [], upper };
    if (!isGoBuilds) this.downloads.add(mount);
    view.mount(mount);
    view.keepLinksTo(path);
  }

  /** A socket takes connections even on a read-only disk, so those that servers listen on now are covered. */
  private covers(): Mount[] {
    if (!this.sandbox.canMount) return [];
    const listening = (textOf('/proc/net/unix') ?? '').match(/(?<= )\/.*$/gm) ?? [];
    const isOpen = (path: string): boolean => !this.view.isHidden(path) && this.view.onDisk(path) === undefined;
    const sockets = [...new Set(listening)].filter((path) => statOf(path)?.isSocket());
    const paths = [...sockets, ...(process.getuid?.() === 0 ? SYSTEM_SECRETS : [])].flatMap(
      (one) => realPathOf(one) ?? [],
    );
    const from = join(this.plan.aside, 'empty');
    writeFileSync(from, '');
    return [...new Set(paths)].filter(isOpen).map((to) => ({ kind: 'read-only', from, to }));
  }
}

/** What earlier commands wrote is still seen. An overlay in memory is also quicker to take down than one on disk. */
function withWritesDropped(mount: Mount): Mount {
  if (mount.kind !== 'layered' || mount.upper === undefined) return mount;
  return { ...mount, over: [...mount.over, mount.upper], upper: undefined };
}
