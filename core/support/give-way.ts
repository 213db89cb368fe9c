import { setImmediate as nextTurn } from 'node:timers/promises';

const LONGEST_TURN_MS = 15;
let since = performance.now();

/** Await it between the steps of long work. Now and then it lets a server answer other requests, and a cancel arrive. */
export async function giveWay(): Promise<void> {
  if (performance.now() - since < LONGEST_TURN_MS) return;
  await nextTurn();
  since = performance.now();
}
