import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** What the binaries hold, which their npm packages do not say. */
export const BINARIES_NOTICE = `Patchjury ships these programs, and the packages below.

ONNX Runtime, by Microsoft, is under the MIT licence. What it holds is listed at
https://github.com/microsoft/onnxruntime/blob/main/ThirdPartyNotices.txt
On Windows it comes with Microsoft's DirectML and DirectX Shader Compiler, under their own terms:
https://www.nuget.org/packages/Microsoft.AI.DirectML and https://github.com/microsoft/DirectXShaderCompiler

ripgrep, by Andrew Gallant, is under the Unlicense or the MIT licence: https://github.com/BurntSushi/ripgrep
It holds PCRE2, by Philip Hazel and Zoltan Herczeg, under the BSD licence: https://github.com/PCRE2Project/pcre2

tree-sitter and its grammars are under the MIT licence: https://github.com/tree-sitter`;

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
