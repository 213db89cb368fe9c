import { setFlagsFromString } from 'node:v8';

// These hold for the whole process, so the library leaves them to its host.

/** V8 would spend seconds and 200 MB on optimising the parsers' WebAssembly, and no process can end before that is done. */
export function leaveParsersUnoptimised(): void {
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
}

/** A model on WebAssembly is too slow unless it is optimised, so this restores V8's defaults. */
export function optimiseWebAssemblyAgain(): void {
  setFlagsFromString('--wasm-dynamic-tiering --wasm-tier-up');
}

/** For a server, which stays for days. V8 would let its heap double before it collects. */
export function keepMemorySmall(): void {
  setFlagsFromString('--heap-growing-percent=15');
  // The C library has read this by now, and it would slow the user's own tests.
  if (process.env.MALLOC_ARENA_MAX === '1') delete process.env.MALLOC_ARENA_MAX;
}
