import { isFile, type Tree } from '../../patch/tree';
import { decodeSource } from '../../support/text';
import { PROBE_LIMITS } from './script';

/** The texts of those paths that are files of a readable size, in the order given. */
export async function textsAt(tree: Tree, paths: readonly string[]): Promise<Map<string, string>> {
  const entries = await tree.read(paths);
  return new Map(
    paths.flatMap((path) => {
      const entry = entries.get(path);
      return isFile(entry) && entry.content.length <= PROBE_LIMITS.fileBytes
        ? [[path, decodeSource(entry.content)] as const]
        : [];
    }),
  );
}

/** One from each group in turn, so that the first few are as unlike as can be. */
export function interleaved<T>(items: readonly T[], groupOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  const turns = items.map((item) => {
    const turn = counts.get(groupOf(item)) ?? 0;
    counts.set(groupOf(item), turn + 1);
    return { item, turn };
  });
  return turns.sort((a, b) => a.turn - b.turn).map(({ item }) => item);
}
