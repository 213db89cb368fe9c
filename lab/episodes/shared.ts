export interface Loan<T> {
  value: T;
  release(): Promise<void>;
}

/** One value for all who ask by the same key, for as long as any of them holds it. */
export class Shared<T> {
  private readonly held = new Map<string, { opening: Promise<T>; holders: number }>();

  constructor(private readonly close?: (value: T) => Promise<void>) {}

  async borrow(key: string, open: () => Promise<T>): Promise<Loan<T>> {
    const entry = this.held.get(key) ?? { opening: open(), holders: 0 };
    this.held.set(key, entry);
    entry.holders++;
    const wasLast = (): boolean => --entry.holders === 0 && this.held.delete(key);
    try {
      const value = await entry.opening;
      return { value, release: async () => (wasLast() ? this.close?.(value) : undefined) };
    } catch (error) {
      wasLast();
      throw error;
    }
  }
}
