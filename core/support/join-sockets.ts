import type { Socket } from 'node:net';

/** Passes bytes both ways. Each side may finish sending before the other, and a failure of one ends both. */
export function joinSockets(first: Socket, second: Socket): void {
  first.on('error', () => second.destroy()).pipe(second);
  second.on('error', () => first.destroy()).pipe(first);
}
