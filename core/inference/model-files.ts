import { readdir, readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, posix, resolve } from 'node:path';
import * as z from 'zod/mini';
import { writeAtomically } from '../support/atomic-file';
import { withLock } from '../store/lock';
import { cachePath } from '../support/cache-folder';
import { describeFileError, InputError, unlessMissing } from '../support/errors';
import { sha256 } from '../support/hash';
import type { Control } from '../support/progress';
import { HUB_FILES, isHubName, listHubFiles, type HubFile } from './hub';
import { downloadHubFile, partPath, sizeOf } from './hub-download';
import { layoutOf, POOLING_FILE, type ModelLayout, type Precision } from './model-layout';

/** A pretrained model that is whole on this machine. */
export interface ModelFiles extends ModelLayout<HubFile> {
  name: string;
  folder: string;
  /** Changes when any of the files does. */
  identity: string;
}

export interface ModelStatus {
  source: 'folder' | 'hub';
  folder: string;
  /** It can be used with no network. */
  ready: boolean;
  bytes: number;
  bytesToDownload: number;
}

/** The hub's listing, written once a download is complete. */
const LISTING_FILE = 'listing.json';
const LISTING = z.object({ version: z.literal(1), files: HUB_FILES });

interface Plan {
  source: ModelStatus['source'];
  folder: string;
  layout: ModelLayout<HubFile>;
  /** Set if there is something to fetch. */
  listing?: HubFile[];
}

const totalOf = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0);

async function listFolder(folder: string): Promise<HubFile[]> {
  const files: HubFile[] = [];
  for (const below of ['', 'onnx', dirname(POOLING_FILE)]) {
    for (const name of (await unlessMissing(readdir(join(folder, below)))) ?? []) {
      const stats = await unlessMissing(stat(join(folder, below, name)));
      if (stats?.isFile()) files.push({ path: posix.join(below, name), size: stats.size, digest: `${stats.mtimeMs}` });
    }
  }
  return files;
}

/** Undefined if anything is missing or damaged. The hub is then asked again. */
async function downloadedLayout(
  name: string,
  folder: string,
  precisions: readonly Precision[],
): Promise<ModelLayout<HubFile> | undefined> {
  try {
    const { files } = LISTING.parse(JSON.parse(await readFile(join(folder, LISTING_FILE), 'utf8')));
    const layout = layoutOf(name, files, precisions);
    for (const { path, size } of layout.files) if ((await sizeOf(join(folder, path))) !== size) return undefined;
    return layout;
  } catch {
    return undefined;
  }
}

async function planFor(name: string, precisions: readonly Precision[], signal?: AbortSignal): Promise<Plan> {
  if (name.trim() === '') throw new InputError('The name of the model is empty');
  const local = resolve(name.replace(/^~(?=[\\/])/, homedir));
  try {
    const stats = await unlessMissing(stat(local));
    if (stats?.isDirectory()) {
      return { source: 'folder', folder: local, layout: layoutOf(name, await listFolder(local), precisions) };
    }
    if (stats) throw new InputError(`${name} is a file. Name the model's folder, which holds config.json.`);
  } catch (error) {
    throw describeFileError(error, name);
  }
  if (!isHubName(name)) throw new InputError(`${name} is neither a folder nor a hub name such as owner/model`);
  const folder = cachePath('models', name.replace('/', '--'));
  const layout = await downloadedLayout(name, folder, precisions);
  if (layout) return { source: 'hub', folder, layout };
  const listing = await listHubFiles(name, signal);
  return { source: 'hub', folder, layout: layoutOf(name, listing, precisions), listing };
}

/** For a prompt before a download. The hub is asked for its list of files, and only if the model is not here. */
export async function modelStatus(
  name: string,
  precisions: readonly Precision[],
  { signal }: Control = {},
): Promise<ModelStatus> {
  const { source, folder, layout, listing } = await planFor(name, precisions, signal);
  const missing = (listing ? layout.files : []).map(async (file) => {
    if ((await sizeOf(join(folder, file.path))) === file.size) return 0;
    return Math.max(0, file.size - ((await sizeOf(partPath(folder, file))) ?? 0));
  });
  const bytes = totalOf(layout.files.map(({ size }) => size));
  return { source, folder, ready: !listing, bytes, bytesToDownload: totalOf(await Promise.all(missing)) };
}

async function download(name: string, { folder, layout, listing }: Plan, control: Control): Promise<void> {
  const total = totalOf(layout.files.map(({ size }) => size));
  let [done, shown] = [0, -1];
  const report = (count: number): void => {
    const percent = Math.floor((100 * (done + count)) / total);
    if (percent !== shown) control.onProgress?.(`Downloading ${name}: ${percent}% of ${Math.ceil(total / 1e6)} MB`);
    shown = percent;
  };
  for (const file of layout.files) {
    await downloadHubFile(name, file, folder, report, control.signal);
    done += file.size;
  }
  await writeAtomically(join(folder, LISTING_FILE), JSON.stringify({ version: 1, files: listing }));
}

/** `name` is a folder, or else a name on the hub. Such a model is downloaded once, and the hub is not asked again. */
export async function fetchModel(
  name: string,
  precisions: readonly Precision[],
  control: Control = {},
): Promise<ModelFiles> {
  const plan = await planFor(name, precisions, control.signal);
  const { folder, layout, listing } = plan;
  if (listing) await withLock(join(folder, 'lock'), () => download(name, plan, control));
  return { ...layout, name, folder, identity: sha256(JSON.stringify([folder, layout.files])) };
}
