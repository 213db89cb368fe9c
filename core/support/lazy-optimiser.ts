import { setFlagsFromString } from 'node:v8';

/**
 * After one file, V8 would spend seconds on optimising the parsers' WebAssembly, and no process can end before that is
 * done. With this it waits for a long run. It holds for the whole process, so the library leaves it to its host.
 */
export function optimiseOnlyLongRuns(): void {
  setFlagsFromString('--wasm-tiering-budget=200000000');
}

/**
 * For a server, which stays for days. Optimising the parsers' WebAssembly would leave it 200 MB larger, and V8 lets a
 * heap double before it collects. This holds for the whole process too.
 */
export function keepMemorySmall(): void {
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up --heap-growing-percent=15');
}

/** A model on WebAssembly is too slow unless it is optimised, so this restores V8's defaults. */
export function optimiseWebAssemblyAgain(): void {
  setFlagsFromString('--wasm-dynamic-tiering --wasm-tier-up');
}
