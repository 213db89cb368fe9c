import { lstatSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { removeFolder } from '../../support/scratch';
import { makeFolder, pathWithin } from '../copy-tree';
import type { Mount } from './backend';
import { isWithin, linksOnTheWay, realPathOf, statOf } from './paths';

/** The file system as a command is to see it: the machine's, read-only, with these mounts over it. */
export class View {
  private readonly byPlace = new Map<string, Mount>();
  private readonly links = new Map<string, string>();
  private readonly files = new Map<string, string>();

  /** The stand-ins for hidden folders go in `aside`. */
  constructor(private readonly aside: string) {}

  get mounts(): Mount[] {
    return [...this.byPlace.values()];
  }

  mount(mount: Mount): void {
    this.byPlace.set(mount.to, mount);
  }

  /** Puts an empty folder of the command's own in the place of this one. */
  hide(folder: string): void {
    const real = realPathOf(folder);
    // Some system accounts have / or /bin for a home.
    if (!real || !statOf(real)?.isDirectory() || isWithin(real, realPathOf('/bin/sh') ?? '/')) return;
    if (!this.isHidden(real))
      this.mount({ kind: 'writable', from: join(this.aside, String(this.byPlace.size)), to: real });
    this.keepLinksTo(folder);
    this.files.set(real + sep, '');
  }

  /** Makes a path readable, if it exists and is hidden. */
  show(path: string): void {
    const real = realPathOf(path);
    if (!real) return;
    if (this.isHidden(real)) this.mount({ kind: 'read-only', from: real, to: real });
    this.keepLinksTo(path);
  }

  /** Gives a file in a hidden folder this text. */
  put(path: string, text: string): void {
    const folder = realPathOf(dirname(path));
    if (folder === undefined) return;
    this.keepLinksTo(dirname(path));
    this.files.set(join(folder, path.slice(dirname(path).length)), text);
  }

  keepLinksTo(path: string): void {
    for (const [place, target] of linksOnTheWay(path)) this.links.set(place, target);
  }

  /** Whether the command finds something else than the user does at this real path. */
  isHidden(path: string): boolean {
    const holder = this.holderOf(path);
    return holder !== undefined && holder.from !== holder.to;
  }

  /** Where on the disk the command's own file at this path is. Undefined if it may not write there. */
  onDisk(path: string): string | undefined {
    const holder = this.holderOf(path);
    return holder?.kind === 'writable' ? join(holder.from, pathWithin(holder.to, path) ?? '') : undefined;
  }

  /** Puts the links and the files in the stand-ins, once. */
  furnish(): void {
    const inStandIn = (path: string): boolean => isWithin(this.aside, this.onDisk(path) ?? sep);
    for (const [place, text] of [...this.files].filter(([path]) => inStandIn(path))) {
      const path = this.onDisk(place) ?? '';
      mkdirSync(place.endsWith(sep) ? path : dirname(path), { recursive: true });
      if (!place.endsWith(sep)) writeFileSync(path, text);
    }
    for (const [place, target] of [...this.links].filter(([path]) => inStandIn(path))) {
      const path = this.onDisk(place) ?? '';
      mkdirSync(dirname(path), { recursive: true });
      if (!lstatSync(path, { throwIfNoEntry: false })) symlinkSync(target, path);
    }
  }

  /**
   * Makes the mount points. An earlier command may have put links on the way, to lead a mount or our own writes
   * elsewhere, so this comes before each one. Where nothing can be mounted, a link stands for each mount.
   */
  async prepare(mounts: readonly Mount[], canMount: boolean): Promise<void> {
    for (const [index, mount] of mounts.entries()) {
      if (mount.kind === 'writable') await makeFolder(mount.from);
      const holder = mounts.slice(0, index).findLast(({ to }) => isWithin(to, mount.to));
      if (holder?.kind !== 'writable' || (!canMount && holder.from === holder.to)) continue;
      let point = holder.from;
      for (const step of (pathWithin(holder.to, mount.to) ?? '').split(sep)) {
        await makeFolder(point);
        point = join(point, step);
      }
      if (canMount && statOf(mount.from)?.isDirectory()) await makeFolder(point);
      else {
        await removeFolder(point);
        if (canMount) writeFileSync(point, '');
        else symlinkSync(mount.from, point);
      }
    }
  }

  private holderOf(path: string): Mount | undefined {
    for (let place = path.replace(/(?<=.)\/$/, ''); ; place = dirname(place)) {
      if (this.byPlace.has(place) || dirname(place) === place) return this.byPlace.get(place);
    }
  }
}
