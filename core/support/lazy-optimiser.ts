import { setFlagsFromString } from 'node:v8';

/**
 * After one file, V8 would spend seconds on optimising the parsers' WebAssembly, and no process can end before that is
 * done. With this it waits for a long run. It holds for the whole process, so the library leaves it to its host.
 */
export function optimiseOnlyLongRuns(): void {
  setFlagsFromString('--wasm-tiering-budget=200000000');
}
