import { execFileSync } from 'node:child_process';
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { git } from '../core/repo/git';
import { GRAMMARS } from '../core/repo/grammars';
import { renamePatiently } from '../core/support/atomic-file';
import { copyPlatformBinaries, HOST } from './binaries';
import { BINARIES_NOTICE, thirdPartyNotices } from './notices';

const DRAFT = join('build', `dist-${process.pid}`);

/** Left as it is, esbuild would try to bundle the binary of every platform. */
const nativeBindingAtRunTime: Plugin = {
  name: 'native-binding-at-run-time',
  setup(plugin) {
    plugin.onLoad({ filter: /onnxruntime-node[\\/]dist[\\/]binding\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace('require(`../bin/', 'requireNative(`../bin/'),
    }));
  },
};

/**
 * Transformers.js is bundled from its source, as its own builds hold a second ONNX Runtime.
 * It gets ours instead, and an empty stand-in for sharp, which it needs only for images.
 */
const transformersOnOurRuntime: Plugin = {
  name: 'transformers-on-our-runtime',
  setup(plugin) {
    plugin.onResolve({ filter: /^@huggingface\/transformers$/ }, ({ path }) => ({
      path: resolve('node_modules', path, 'src', 'transformers.js'),
    }));
    plugin.onResolve({ filter: /^onnxruntime-|\/onnx-node\.js$/ }, () => ({
      path: resolve('core', 'inference', 'runtime-for-transformers.ts'),
    }));
    plugin.onResolve({ filter: /^sharp$/ }, ({ path }) => ({ path, namespace: 'absent' }));
    plugin.onLoad({ filter: /^/, namespace: 'absent' }, () => ({ contents: 'export default {};' }));
  },
};

/** Tree-sitter imports two of Node's modules, for which a worker would first have to load all of Node's ES loader. */
const parserWithoutImports: Plugin = {
  name: 'parser-without-imports',
  setup(plugin) {
    plugin.onLoad({ filter: /[\\/]tree-sitter\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replaceAll('await import(', 'process.getBuiltinModule('),
    }));
  },
};

const sdkInItsOwnBundle: Plugin = {
  name: 'sdk-in-its-own-bundle',
  setup(plugin) {
    plugin.onResolve({ filter: /\/(acp|ai|http|mcp|proxy|ruff|typescript)-sdk$/ }, ({ path }) => ({
      path: `./${basename(path)}.js`,
      external: true,
    }));
  },
};

const BUNDLES: BuildOptions[] = [
  { entryPoints: { cli: 'server/cli/launch.ts' }, banner: { js: '#!/usr/bin/env node' } },
  { entryPoints: { main: 'server/cli/main.ts' }, supported: { 'dynamic-import': false } },
  { entryPoints: { library: 'core/library.ts' } },
  { entryPoints: { extension: 'extension/activate.ts' }, external: ['vscode'] },
  { entryPoints: { 'webview/compare': 'webview/main.tsx' }, platform: 'browser', target: 'chrome120' },
  { entryPoints: { 'syntax-worker': 'core/repo/syntax-worker.ts' }, plugins: [parserWithoutImports] },
  { entryPoints: { 'batch-worker': 'server/cli/batch/batch-worker.ts' } },
  { entryPoints: { 'sandbox-relay': 'core/checkout/sandbox/relay.ts' } },
  { entryPoints: { 'git-starter': 'core/repo/git-starter.ts' } },
  { entryPoints: { 'adapt-worker': 'core/feedback/adapt-worker.ts' } },
  {
    entryPoints: { 'model-worker': 'core/inference/model-worker.ts' },
    plugins: [transformersOnOurRuntime],
    // The library falls back on __dirname.
    logOverride: { 'empty-import-meta': 'silent' },
  },
  {
    entryPoints: ['parser-worker', 'ruff-sdk', 'typescript-sdk'].map((name) => ({
      in: `core/repo/${name}.ts`,
      out: name,
    })),
    supported: { 'dynamic-import': false },
  },
  {
    entryPoints: {
      'acp-sdk': 'core/agents/acp-sdk.ts',
      'ai-sdk': 'core/llm/providers/ai-sdk.ts',
      'http-sdk': 'core/support/http-sdk.ts',
      'mcp-sdk': 'server/mcp/mcp-sdk.ts',
      'proxy-sdk': 'core/checkout/sandbox/proxy-sdk.ts',
    },
  },
  {
    entryPoints: ['supervisor', 'child'].map((name) => ({
      in: `core/evidence/probes/javascript/runner/${name}.ts`,
      out: `probes/${name}`,
    })),
    // These run in the project's own Node.
    target: 'node18',
  },
  { entryPoints: { 'types-worker': 'core/evidence/types/types-worker.ts' } },
  { entryPoints: { 'locate-worker': 'core/locate/locate-worker.ts' } },
  { entryPoints: { 'onnxruntime/wasm/index': 'node_modules/onnxruntime-web/dist/ort.node.min.js' } },
  {
    entryPoints: { 'onnxruntime/native/index': 'node_modules/onnxruntime-node/dist/index.js' },
    plugins: [nativeBindingAtRunTime],
    banner: { js: 'const requireNative = require;' },
  },
];

/**
 * Everything that runs is copied into dist/, so the package has no dependencies and no install script.
 * That of onnxruntime-node downloads CUDA libraries, and would fail wherever only the registry can be reached.
 */
async function copyBinaries(): Promise<void> {
  const copy = (from: string, to: string, name: string): Promise<void> =>
    cp(join('node_modules', from, name), join(DRAFT, to, name));
  for (const name of ['tree-sitter', ...GRAMMARS.map((grammar) => `tree-sitter-${grammar}`)]) {
    await copy('@vscode/tree-sitter-wasm/wasm', 'grammars', `${name}.wasm`);
  }
  for (const extension of ['mjs', 'wasm']) {
    await copy('onnxruntime-web/dist', 'onnxruntime/wasm', `ort-wasm-simd-threaded.${extension}`);
  }
  await copy('@astral-sh/ruff-wasm-nodejs', '', 'ruff_wasm_bg.wasm');
  const libraries = await readdir(join('node_modules', 'typescript', 'lib'));
  for (const name of libraries.filter((one) => /^lib\.(es|decorators)(?!.*full).*\.d\.ts$/.test(one)))
    await copy('typescript/lib', 'typescript', name);
  await copyPlatformBinaries(HOST, DRAFT);
}

async function filesIn(folder: string): Promise<string[]> {
  await mkdir(folder, { recursive: true });
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries.flatMap((one) => (one.isDirectory() ? [] : relative(folder, join(one.parentPath, one.name))));
}

/** File by file, so that a server or a training run that uses dist/ meanwhile never finds one missing. */
async function replaceDist(): Promise<void> {
  const built = new Set(await filesIn(DRAFT));
  await rm(join('dist', 'main.cache'), { force: true });
  for (const file of built) {
    await mkdir(dirname(join('dist', file)), { recursive: true });
    await renamePatiently(join(DRAFT, file), join('dist', file));
  }
  for (const file of await filesIn('dist')) if (!built.has(file)) await rm(join('dist', file));
}

/** V8 keeps the code of those functions only that have run, so the command ranks the example once. */
async function keepCompiledCode(): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'patchjury-build-'));
  const env = { ...process.env, PATCHJURY_BUILDING: '1', PATCHJURY_CACHE: join(folder, 'cache') };
  const cwd = join(folder, 'cart');
  await cp(join('examples', 'cart'), cwd, { recursive: true });
  const author = { 'user.name': 'Patchjury', 'user.email': 'build@localhost', 'commit.gpgSign': 'false' };
  // Without git, the example is ranked on its text.
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Example'],
  ])
    await git(cwd, args, { config: author }).catch(() => undefined);
  execFileSync(process.execPath, [resolve('dist', 'cli.js'), 'rank', '--issue', 'issue.md', 'patches'], {
    cwd,
    env,
    stdio: 'pipe',
  });
  await rm(folder, { recursive: true });
}

async function main(): Promise<void> {
  const shared = { bundle: true, platform: 'node', target: 'node20', outdir: DRAFT, minifySyntax: true } as const;
  // The CommonJS build of jsonc-parser hides its imports from bundlers.
  const alias = { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' };
  const results = await Promise.all(
    BUNDLES.map((bundle) => build({ ...shared, plugins: [sdkInItsOwnBundle], ...bundle, alias, metafile: true })),
  );
  await copyBinaries();
  const filter = (path: string): boolean => /(runner|\.py)$/.test(path);
  await cp(join('core', 'evidence', 'probes', 'go', 'runner'), join(DRAFT, 'go'), { recursive: true });
  await cp(join('core', 'evidence', 'probes', 'python', 'runner'), join(DRAFT, 'python'), { recursive: true, filter });
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  await writeFile(join(DRAFT, 'THIRD-PARTY-NOTICES.txt'), `${BINARIES_NOTICE}\n\n${await thirdPartyNotices(inputs)}`);
  await replaceDist();
  await keepCompiledCode();
}

void main().finally(() => rm(DRAFT, { recursive: true, force: true }));
