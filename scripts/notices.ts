import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The licence of every package that one of the bundled files comes from. */
export async function thirdPartyNotices(bundledFiles: readonly string[]): Promise<string> {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map(async (folder) => {
    const manifest = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')) as Record<string, string>;
    const files = (await readdir(folder)).filter((name) => /^(licen[cs]e|third-?party-?notices)/i.test(name));
    const texts = await Promise.all(files.map((name) => readFile(join(folder, name), 'utf8')));
    return [`${manifest.name} ${manifest.version} (${manifest.license})`, ...texts].join('\n\n');
  });
  return (await Promise.all(notices)).join(`\n\n${'-'.repeat(80)}\n\n`);
}
