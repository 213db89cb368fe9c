import { cp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { createVSIX, listFiles, PackageManager } from '@vscode/vsce';
import { Argument, Command } from 'commander';
import { copyPlatformBinaries, HOST, PLATFORM_FOLDERS, TARGETS } from './binaries';

const LARGEST_MB = 50;
/** The extension has no use for the library, nor for code that another version of Node has compiled. */
const LEFT_OUT = ['library.js', 'main.cache'].map((name) => `dist/${name}`);

const [asked] = new Command('npm run package --')
  .description('Write build/patchjury-TARGET.vsix, with the binaries of that platform alone.')
  .addArgument(new Argument('[targets...]').choices([...TARGETS, 'all']).default([HOST], 'this platform'))
  .parse().processedArgs as [string[]];

async function packageFor(target: string, files: readonly string[]): Promise<void> {
  const stage = join('build', `stage-${target}`);
  await rm(stage, { recursive: true, force: true });
  for (const file of [...files, '.vscodeignore']) await cp(file, join(stage, file));
  await copyPlatformBinaries(target, join(stage, 'dist'));
  // vsce would run the build again, where there are no sources.
  const manifest = JSON.parse(await readFile('package.json', 'utf8')) as object;
  await writeFile(join(stage, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }, null, 2));

  const packagePath = resolve('build', `patchjury-${target}.vsix`);
  await createVSIX({
    cwd: resolve(stage),
    packagePath,
    target,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
  await rm(stage, { recursive: true });
  const megabytes = (await stat(packagePath)).size / 1e6;
  if (megabytes >= LARGEST_MB) throw new Error(`${packagePath} has ${megabytes.toFixed(1)} MB, over ${LARGEST_MB}.`);
}

async function main(): Promise<void> {
  const listed = await listFiles({ packageManager: PackageManager.None });
  const common = listed.filter(
    (file) =>
      !LEFT_OUT.includes(file) && !PLATFORM_FOLDERS.some((folder) => join(file).startsWith(join('dist', folder) + sep)),
  );
  for (const target of asked.includes('all') ? TARGETS : asked) await packageFor(target, common);
}

void main();
