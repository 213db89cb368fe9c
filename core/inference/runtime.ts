import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as Ort from 'onnxruntime-common';
import { assetPath } from '../support/assets';
import { messageOf } from '../support/errors';
import { optimiseWebAssemblyAgain } from '../support/v8-flags';

export const ONNX_RUNTIME_VERSION = '1.30.0';

export interface Runtime {
  kind: 'native' | 'wasm';
  ort: typeof Ort;
  /** Why a runtime that comes earlier in the order of preference is not in use. */
  problems: string[];
}

const load = createRequire(assetPath('package.json')) as (id: string) => typeof Ort;
let runtime: Runtime | undefined;

export function firstLineOf(error: unknown): string {
  return messageOf(error).split('\n', 1)[0] ?? '';
}

/** The user's own onnxruntime-node if they named one, else the bundled one, else WebAssembly. Loaded on first use. */
export function loadRuntime(): Runtime {
  // The Linux library reads this as it loads, and uploads telemetry without it.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  runtime ??= choose(process.env.PATCHJURY_ONNXRUNTIME ?? '');
  // A provider that is missing is reported by us, and is no cause for red text on the terminal.
  runtime.ort.env.logLevel = 'fatal';
  return runtime;
}

function choose(preference: string): Runtime {
  const problems: string[] = [];
  if (preference === 'wasm') return loadWasm(['PATCHJURY_ONNXRUNTIME is "wasm"']);
  if (preference !== '') {
    try {
      return { kind: 'native', ort: load(resolve(preference, 'node_modules', 'onnxruntime-node')), problems };
    } catch (error) {
      problems.push(`the onnxruntime-node in ${preference} did not load: ${firstLineOf(error)}`);
    }
  }
  const folder = assetPath('dist', 'onnxruntime');
  if (!existsSync(join(folder, 'bin', 'napi-v6', process.platform, process.arch))) {
    return loadWasm([...problems, `this package has no native ONNX Runtime for ${process.platform}-${process.arch}`]);
  }
  try {
    return { kind: 'native', ort: load(join(folder, 'native', 'index.js')), problems };
  } catch (error) {
    return loadWasm([...problems, `the native ONNX Runtime did not load: ${firstLineOf(error)}`]);
  }
}

function loadWasm(problems: string[]): Runtime {
  optimiseWebAssemblyAgain();
  const folder = assetPath('dist', 'onnxruntime', 'wasm');
  const ort = load(join(folder, 'index.js'));
  ort.env.wasm.wasmPaths = pathToFileURL(folder + sep).href;
  ort.env.wasm.numThreads = 1;
  return { kind: 'wasm', ort, problems };
}
