import { join } from 'node:path';
import { RowModel } from '../inference/row-model';
import { assetPath } from '../support/assets';
import { columnsOf, LAYOUTS, type RankerLevel } from './features';

/** One of the two learned models: of a repository's files, or of a file's functions. */
function loadRanker(level: RankerLevel, folder = assetPath('models')): Promise<RowModel> {
  const file = join(folder, `locator-${level}.onnx`);
  const widths = LAYOUTS[level].map((_, last, parts) => columnsOf(parts.slice(0, last + 1)).length);
  return RowModel.load(file, "The localizer's model", widths);
}

/** The models that have been asked for, each loaded once. */
export class Rankers {
  private readonly loaded = new Map<string, Promise<RowModel>>();

  get(level: RankerLevel, folder: string | undefined): Promise<RowModel> {
    const key = `${level} ${folder ?? ''}`;
    const loading = this.loaded.get(key) ?? loadRanker(level, folder);
    this.loaded.set(key, loading);
    loading.catch(() => this.loaded.delete(key));
    return loading;
  }

  async close(): Promise<void> {
    for (const loading of await Promise.allSettled(this.loaded.values())) {
      if (loading.status === 'fulfilled') await loading.value.close();
    }
    this.loaded.clear();
  }
}
