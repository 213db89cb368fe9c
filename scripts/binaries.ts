import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { renamePatiently } from '../core/support/atomic-file';
import { unlessMissing } from '../core/support/errors';
import { thirdPartyNotices } from './notices';

export const HOST = `${process.platform}-${process.arch}`;
export const TARGETS = ['linux', 'darwin', 'win32'].flatMap((system) => [`${system}-x64`, `${system}-arm64`]);
/** The folders of dist/ that differ between platforms. */
export const PLATFORM_FOLDERS = [join('onnxruntime', 'bin'), 'ripgrep'];

// CUDA's providers are too large to ship, and macOS has its library twice, under two names.
const UNUSED = /providers_(cuda|tensorrt)|\.\d+\.\d+\.dylib$/;

/** Copies one platform's ONNX Runtime and ripgrep. Where there is no native runtime, WebAssembly serves. */
export async function copyPlatformBinaries(target: string, dist: string): Promise<void> {
  const native = join('bin', 'napi-v6', ...target.split('-'));
  await unlessMissing(
    cp(join('node_modules', 'onnxruntime-node', native), join(dist, 'onnxruntime', native), {
      recursive: true,
      filter: (path) => !UNUSED.test(path),
    }),
  );
  const name = `@vscode/ripgrep-${target}`;
  const ripgrep = target === HOST ? join('node_modules', name) : await download(name);
  // Where npm installed no ripgrep, only the agents' terminal is lost.
  if (!existsSync(ripgrep)) return;
  await cp(join(ripgrep, 'bin'), join(dist, 'ripgrep'), { recursive: true });
  await writeFile(join(dist, 'ripgrep', 'NOTICE.txt'), await thirdPartyNotices([ripgrep.replaceAll('\\', '/')]));
}

/** npm installs only this platform's package. Another's is fetched as the lock file has it, and not installed. */
async function download(name: string): Promise<string> {
  const { packages } = JSON.parse(await readFile('package-lock.json', 'utf8')) as {
    packages: Record<string, { version: string; integrity: string } | undefined>;
  };
  const locked = packages[`node_modules/${name}`];
  if (!locked) throw new Error(`package-lock.json does not list ${name}.`);
  const downloads = join('build', 'downloads', locked.version);
  const folder = join(downloads, 'node_modules', name);
  if (existsSync(folder)) return folder;

  await mkdir(join(folder, '..'), { recursive: true });
  const listing = execFileSync(
    'npm',
    ['pack', '--json', `${name}@${locked.version}`, '--pack-destination', downloads],
    {
      encoding: 'utf8',
      shell: process.platform === 'win32',
    },
  );
  const [packed] = JSON.parse(listing) as { filename: string; integrity: string }[];
  if (packed?.integrity !== locked.integrity) throw new Error(`${name} is not the package that the lock file names.`);
  execFileSync('tar', ['-xzf', packed.filename], { cwd: downloads });
  await renamePatiently(join(downloads, 'package'), folder);
  await rm(join(downloads, packed.filename));
  return folder;
}
