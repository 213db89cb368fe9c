/** Lets a bounded number of requests through to one endpoint, in the order in which they came. */
export class Gate {
  /** When the endpoint said that it would take requests again. */
  closedUntil = 0;
  private running = 0;
  private readonly waiting = new Set<() => void>();

  constructor(public limit: number) {}

  async pass<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    await new Promise<void>((resolve, reject) => {
      const enter = (): void => {
        signal?.removeEventListener('abort', leave);
        resolve();
      };
      const leave = (): void => {
        this.waiting.delete(enter);
        reject(signal?.reason as Error);
      };
      signal?.addEventListener('abort', leave);
      this.waiting.add(enter);
      this.admit();
    });
    try {
      return await work();
    } finally {
      this.running--;
      this.admit();
    }
  }

  private admit(): void {
    for (const enter of this.waiting) {
      if (this.running >= this.limit) return;
      this.waiting.delete(enter);
      this.running++;
      enter();
    }
  }
}
