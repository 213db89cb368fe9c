import { mkdir, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { SYMLINK } from '../patch/model';
import { ancestorsOf } from '../patch/safe-path';
import { isFile, type Tree } from '../patch/tree';
import { withScratchFolder } from '../support/scratch';
import { decodeExactly, encodeExactly } from '../support/text';
import { git, nulTerminated, splitOnNul } from './git';
import { diskPath } from './working-tree';

export const CONVERTING = ['filter', 'ident', 'working-tree-encoding', 'text', 'eol', 'crlf'] as const;

/** The attributes that make a file on disk differ from its blob. Each is `set`, `unset` or a value. */
export type Attributes = Partial<Record<(typeof CONVERTING)[number], string>>;
export type AttributesByPath = ReadonlyMap<string, Attributes>;

export function isAttributesFile(path: string): boolean {
  return posix.basename(path).toLowerCase() === '.gitattributes';
}

/** As the checkout has them now. Paths with none are absent. */
export async function attributesOnDisk(
  root: string,
  paths: readonly string[],
  env?: Record<string, string>,
): Promise<AttributesByPath> {
  const found = new Map<string, Attributes>();
  if (paths.length === 0) return found;
  const args = ['check-attr', '-z', '--stdin', '--all'];
  const fields = splitOnNul(decodeExactly(await git(root, args, { env, input: nulTerminated(paths) })));
  for (let at = 0; at < fields.length; at += 3) {
    const [path = '', given, value] = fields.slice(at, at + 3);
    const name = CONVERTING.find((one) => one === given);
    if (name) found.set(path, { ...found.get(path), [name]: value });
  }
  return found;
}

/** As a checkout of `tree` would have them. */
export async function attributesIn(
  { commonDirectory }: { commonDirectory: string },
  tree: Tree,
  paths: readonly string[],
): Promise<AttributesByPath> {
  const folders = new Set(['.', ...paths.flatMap(ancestorsOf)]);
  const files = await tree.read([...folders].map((folder) => posix.join(folder, '.gitattributes')));
  return withScratchFolder(async (scratch) => {
    const top = join(scratch, 'top');
    await mkdir(top);
    for (const [path, entry] of files) {
      if (!isAttributesFile(path) || !isFile(entry) || entry.mode === SYMLINK) continue;
      await mkdir(diskPath(top, posix.dirname(path)), { recursive: true });
      await writeFile(diskPath(top, path), entry.content);
    }
    const env = { GIT_DIR: commonDirectory, GIT_WORK_TREE: top, GIT_INDEX_FILE: join(scratch, 'index') };
    return attributesOnDisk(top, paths, env);
  });
}

/** A line of an attributes file that gives one path exactly these attributes. */
export function attributesLine(path: string, attributes: Attributes): string {
  const states = CONVERTING.map((name) => {
    const value = attributes[name];
    if (value === undefined) return `!${name}`;
    return value === 'set' ? name : value === 'unset' ? `-${name}` : `${name}=${value}`;
  });
  return `${quoted(`/${path.replace(/[\\*?[]/g, '\\$&')}`)} ${states.join(' ')}\n`;
}

/** Git's quoting, which carries any byte. */
export function quoted(path: string): string {
  const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const bytes = encodeExactly(path).toString('latin1');
  return `"${bytes.replace(/[^ -~]|["\\]/g, octal)}"`;
}
