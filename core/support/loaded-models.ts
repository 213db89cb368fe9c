/** Loads each model once, by its path. Without a path it is the one that ships. */
export class LoadedModels<Model extends { close(): Promise<void> }> {
  private readonly known = new Map<string | undefined, Promise<Model>>();

  constructor(private readonly load: (path?: string) => Promise<Model>) {}

  get(path?: string): Promise<Model> {
    const loading = this.known.get(path) ?? this.load(path);
    this.known.set(path, loading);
    // A failure is not kept: the user may put the file in place and try again.
    loading.catch(() => this.known.delete(path));
    return loading;
  }

  async close(): Promise<void> {
    for (const one of await Promise.allSettled(this.known.values()))
      if (one.status === 'fulfilled') await one.value.close();
    this.known.clear();
  }
}
