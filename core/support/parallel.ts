import pLimit, { type LimitFunction } from 'p-limit';

/**
 * Like `Promise.all` over `items`, starting them in order and at most `limit` at a time.
 * After a failure it starts no more and waits for the rest, so that nothing still writes to a folder being removed.
 */
export async function inParallel<T, R>(
  items: readonly T[],
  limit: number,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const failures: unknown[] = [];
  const results = await pLimit(Math.max(1, limit)).map(items, async (item) => {
    try {
      return failures.length === 0 ? await work(item) : undefined;
    } catch (error) {
      return void failures.push(error);
    }
  });
  if (failures.length > 0) throw failures[0];
  return results as R[];
}

/** Waits for a turn. `signal` ends only the wait: work that has begun keeps its place until it has cleaned up. */
export function inTurn<T>(turns: LimitFunction, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const leave = (): void => reject(signal?.reason as Error);
    signal?.addEventListener('abort', leave);
    turns(() => {
      signal?.removeEventListener('abort', leave);
      signal?.throwIfAborted();
      return work();
    }).then(resolve, reject);
  });
}
