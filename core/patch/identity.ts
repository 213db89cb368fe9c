import { sha256 } from '../support/hash';
import { encodeExactly } from '../support/text';
import type { Patch } from './model';
import type { FileChange } from './tree';

const known = new WeakMap<Patch, string>();

/** Equal for patches that say the same, whatever their headers, wrapping and line numbers. */
export function identityOfPatch(patch: Patch): string {
  const kept = known.get(patch);
  if (kept) return kept;
  const files = patch.files.map((file) =>
    JSON.stringify([
      [file.path, file.oldPath, file.kind, file.newMode === '100644' && file.kind === 'add' ? null : file.newMode],
      file.binary && [file.binary, file.newBlob],
      // Without context, only the line number tells one place from another.
      file.hunks.map((hunk) => [hunk.lines.some((line) => line.kind === ' ') ? 0 : hunk.oldStart, hunk.lines]),
    ]),
  );
  const identity = sha256(encodeExactly(files.sort().join('\n')));
  known.set(patch, identity);
  return identity;
}

/** Equal for patches that turn the same files into the same files. */
export function identityOfChanges(changes: readonly FileChange[]): string {
  const files = changes.map(({ path, before, after }) =>
    JSON.stringify([path, before && sha256(before.content), after && [after.mode, sha256(after.content)]]),
  );
  return sha256(files.sort().join('\n'));
}
