import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathWithin } from '../copy-tree';
import { quoted } from '../processes';
import { findProgram, type Mount, type Reach, type Sandbox } from './backend';

const PROGRAMS = ['unshare', 'mount', 'umount', 'pivot_root', 'mkdir', 'env'] as const;
const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'];
const DEVICE_LINKS = {
  fd: '/proc/self/fd',
  stdin: '/proc/self/fd/0',
  stdout: '/proc/self/fd/1',
  stderr: '/proc/self/fd/2',
  ptmx: 'pts/ptmx',
};
// Root needs no capability to write these.
const KERNEL_CONTROLS = ['sys', 'sysrq-trigger', 'irq', 'bus', 'fs'];
const PLAIN = 'nosuid,nodev,noexec';

/** The sandbox that every Linux has the parts for: util-linux builds the same view that bubblewrap would. */
export function unshare(canLayer: boolean): Sandbox | undefined {
  const found = PROGRAMS.map(findProgram);
  if (!found.every((path) => path !== undefined)) return undefined;
  const [program = ''] = found;
  const [unshare, mount, umount, pivotRoot, mkdir, env] = found.map(quoted);
  return {
    name: 'unshare',
    canMount: true,
    canLayer,
    enter(reach, variables) {
      const { scratch, folder, hasNetwork } = reach;
      const table = new MountTable(reach);
      writeFileSync(join(scratch, 'fstab'), table.rows.join(''));
      const identity = `--map-user=${process.getuid?.()} --map-group=${process.getgid?.()}`;
      // The loader could take a library from the checkout while these programs still hold their privileges.
      const loader = Object.entries(variables).filter(([name]) => /^LD_\w+$/.test(name));
      const steps = [
        'set -e',
        ...loader.map(([name]) => `unset ${name}`),
        `cd ${quoted(scratch)}`,
        ...(table.inMemory.length > 0
          ? [`${mount} -n -t tmpfs memory memory`, `${mkdir} ${table.inMemory.join(' ')}`]
          : []),
        `${mount} -n -c -a -T fstab`,
        ...(hasNetwork ? [] : ['echo 0x9 > sys/class/net/lo/flags']),
        `cd root; ${pivotRoot} . .; ${umount} -n -c -l .; cd ${quoted(folder)}`,
        // A second user namespace has no power over the mounts of the first.
        `exec ${unshare} ${identity} ${env} ${loader.map((pair) => quoted(pair.join('='))).join(' ')} "$@"`,
      ];
      // The loopback interface belongs to the user only if their id is mapped before its namespace is made.
      const asRoot = [program, '--map-root-user', program];
      const namespaces = ['--mount', '--pid', '--ipc', '--uts', ...(hasNetwork ? [] : ['--net']), '--kill-child'];
      return Promise.resolve([...asRoot, ...namespaces, '/bin/sh', '-c', steps.join('\n'), 'sh']);
    },
  };
}

/** One `mount` process reads all of these rows, as a process for each would take too long. */
class MountTable {
  readonly rows: string[] = [];
  /** The folders to make in memory, for writes that are dropped. */
  readonly inMemory: string[] = [];
  private readonly existing = currentMounts();
  private readonly root: string;
  private names = 0;

  constructor(private readonly reach: Reach) {
    const { scratch, mounts, hasNetwork } = reach;
    this.root = join(scratch, 'root');
    for (const name of ['root', 'sys', 'memory']) mkdirSync(join(scratch, name));
    this.addReadOnly('/', '/');
    this.addDevices();
    this.add('proc', '/proc', 'proc', PLAIN);
    for (const path of KERNEL_CONTROLS.map((name) => `/proc/${name}`).filter(existsSync)) {
      this.add(join(this.root, path), path, 'none', `bind,ro,${PLAIN}`);
    }
    // Through this, the loopback interface can be brought up without iproute2.
    if (!hasNetwork) this.add('network', '../sys', 'sysfs', PLAIN);
    for (const mount of mounts) this.addMount(mount);
  }

  private add(source: string, to: string, type: string, options: string): void {
    const fields = [source, join(this.root, to).replace(/\/$/, ''), type, options];
    const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
    this.rows.push(`${fields.map((field) => field.replace(/[ \t\n\\]/g, octal)).join(' ')}\n`);
  }

  private addMount(mount: Mount): void {
    if (mount.kind === 'layered') this.addLayered(mount);
    else if (mount.kind === 'read-only') this.addReadOnly(mount.from, mount.to);
    else this.add(mount.from, mount.to, 'none', 'rbind');
  }

  private addLayered(mount: Mount & { kind: 'layered' }): void {
    const lower = [mount.from, ...mount.over].map((layer) => this.shortName(layer)).reverse();
    let [upper, work] = [`memory/${this.names++}`, `memory/${this.names++}`];
    if (mount.upper === undefined) this.inMemory.push(upper, work);
    else {
      [upper, work] = [this.shortName(mount.upper), String(this.names++)];
      mkdirSync(join(this.reach.scratch, work));
    }
    this.add('overlay', mount.to, 'overlay', `userxattr,lowerdir=${lower.join(':')},upperdir=${upper},workdir=${work}`);
  }

  /** Options have a length limit, and give commas and colons a meaning. */
  private shortName(path: string): string {
    symlinkSync(path, join(this.reach.scratch, String(this.names)));
    return String(this.names++);
  }

  /** Each mount below `from` is made read-only by itself, and the kernel insists that it keep its other flags. */
  private addReadOnly(from: string, to: string): void {
    this.add(from, to, 'none', 'rbind');
    const holder = this.existing.findLast(({ point }) => pathWithin(point, from) !== undefined);
    const covers = ['/dev', '/proc', ...this.reach.mounts.map((mount) => mount.to)];
    for (const { point, flags } of this.existing) {
      const below = point === holder?.point ? '' : pathWithin(from, point);
      if (below === undefined || flags.includes('ro')) continue;
      const target = join(to, below);
      const isCovered = (cover: string): boolean => !!pathWithin(to, cover) && pathWithin(cover, target) !== undefined;
      if (covers.some(isCovered) || !existsSync(join(from, below))) continue;
      this.add('none', target, 'none', ['remount', 'bind', 'ro', ...flags.filter((flag) => flag !== 'rw')].join(','));
    }
  }

  private addDevices(): void {
    const folder = join(this.reach.scratch, 'dev');
    for (const name of ['pts', 'shm']) mkdirSync(join(folder, name), { recursive: true });
    for (const [name, target] of Object.entries(DEVICE_LINKS)) symlinkSync(target, join(folder, name));
    this.add(folder, '/dev', 'none', 'bind');
    for (const name of DEVICES.filter((device) => existsSync(`/dev/${device}`))) {
      writeFileSync(join(folder, name), '');
      this.addReadOnly(`/dev/${name}`, `/dev/${name}`);
    }
    this.add('devpts', '/dev/pts', 'devpts', 'newinstance,ptmxmode=0666,mode=620');
    this.add('shm', '/dev/shm', 'tmpfs', 'nosuid,nodev');
  }
}

/** The mounts that can be seen from here, outermost first. */
function currentMounts(): { point: string; flags: string[] }[] {
  const all = readFileSync('/proc/self/mountinfo', 'utf8')
    .trimEnd()
    .split('\n')
    .map((row) => {
      const [id, parent, , , point = '', flags = ''] = row.split(' ');
      const plain = point.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
      return { id, parent, point: plain, flags: flags.split(',').filter((flag) => flag !== 'idmapped') };
    });
  type Row = (typeof all)[number];
  const visibleFrom = (mount: Row): Row[] => {
    const children = all.filter((other) => other.parent === mount.id && other !== mount);
    const onTop = children.findLast(({ point }) => point === mount.point);
    if (onTop) return visibleFrom(onTop);
    const isCovered = (child: Row): boolean => children.some(({ point }) => pathWithin(point, child.point));
    return [mount, ...children.filter((child) => !isCovered(child)).flatMap(visibleFrom)];
  };
  const root = all.find(({ point }) => point === '/');
  if (!root) throw new Error('the root folder is not a mount point');
  return visibleFrom(root);
}
