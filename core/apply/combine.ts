import { gapBetween } from '../patch/runs';
import { ancestorsOf } from '../patch/safe-path';
import { sameState, type FileChange } from '../patch/tree';
import { writePatch } from '../patch/write';
import { InputError } from '../support/errors';
import { listOf, readable } from '../support/text';
import { assemble, changesOfPair, piecesOf, type Piece } from './pieces';
import type { WantedChange } from './reconcile';
import type { Choice, Overlap, Taken } from './selection';

/** A choice, with all that its candidate does. */
export interface Part extends Choice {
  changes: readonly FileChange[];
}

export interface Combination {
  /** Empty if any overlap is a conflict. A path recurs where candidates start from different versions of it. */
  changes: WantedChange[];
  overlaps: Overlap[];
  taken: Taken[];
}

type Pieces = [Piece, ...Piece[]];

// As far as the context of a diff reaches.
const NEAR = 3;

export async function combine(parts: readonly Part[]): Promise<Combination> {
  const chosen = parts.map((part) => {
    const files = piecesOf(part.candidate, part.changes);
    return { part, files, pieces: select(part, files.flat()) };
  });
  const pieces = chosen.flatMap((one) => one.pieces);
  if (pieces.length === 0) throw new InputError('No file or hunk was chosen.');
  const taken = await Promise.all(
    chosen.filter((one) => one.pieces.length > 0).map((one) => takenOf(one.part.candidate, one.files, one.pieces)),
  );
  const [only] = parts;
  if (only && parts.length === 1 && taken[0]?.whole) return { changes: [...only.changes], overlaps: [], taken };

  const offered = chosen.map(({ files }) => new Set(files.flat().map(({ id }) => id)));
  const overlaps: Overlap[] = [];
  const distinct = groupBy(pieces, ({ id }) => id).map((same) => {
    if (same.length > 1) overlaps.push(overlapOf('identical', same, 'are identical, and count once'));
    return same[0];
  });
  for (const inFile of groupBy(distinct, ({ pair }) => pair.oldPath)) {
    for (const [index, first] of inFile.entries()) {
      for (const second of inFile.slice(index + 1)) {
        // What one candidate does together belongs together, whoever it was taken from.
        const overlap = !offered.some((ids) => ids.has(first.id) && ids.has(second.id)) && between(first, second);
        if (overlap) overlaps.push(overlap);
      }
    }
  }
  overlaps.push(...clashesOfNames(distinct));
  if (overlaps.some(({ kind }) => kind === 'conflict')) return { changes: [], overlaps, taken };

  const changes = byVersion(distinct).flatMap((together) => {
    const from = listOf([...new Set(together.map(({ candidate }) => candidate))]);
    return changesOfPair(assemble(together)).map((change) => ({ ...change, from }));
  });
  return { changes, overlaps, taken };
}

function select({ candidate, files, hunks }: Choice, pieces: readonly Piece[]): Piece[] {
  if (!files && !hunks) return [...pieces];
  const namesOf = ({ pair }: Piece): string[] => [readable(pair.path), readable(pair.oldPath)];
  const [paths, ids] = [new Set(pieces.flatMap(namesOf)), new Set(pieces.map(({ id }) => id))];
  const file = files?.find((path) => !paths.has(path));
  if (file !== undefined) throw new InputError(`${candidate} does not change ${file}.`);
  const hunk = hunks?.find((id) => !ids.has(id));
  if (hunk !== undefined)
    throw new InputError(`${candidate} has no hunk ${hunk}. It or its base may have changed: list its hunks again.`);
  const [wantedPaths, wantedIds] = [new Set(files), new Set(hunks)];
  return pieces.filter((piece) => wantedIds.has(piece.id) || namesOf(piece).some((path) => wantedPaths.has(path)));
}

async function takenOf(candidate: string, files: readonly Piece[][], pieces: readonly Piece[]): Promise<Taken> {
  const counts = new Map(files.map((all) => [all[0]?.pair, all.length]));
  const byFile = groupBy(pieces, ({ pair }) => pair);
  const whole = pieces.length === files.flat().length;
  return {
    candidate,
    whole,
    files: byFile.map((some) => ({
      path: readable(some[0].pair.path),
      whole: some.length === counts.get(some[0].pair),
      hunks: some.map(({ id }) => id),
    })),
    patch: whole ? undefined : await writePatch(byFile.map(assemble)),
  };
}

function between(first: Piece, second: Piece): Overlap | undefined {
  const both: Pieces = [first, second];
  const conflict = (why: string): Overlap => overlapOf('conflict', both, why);
  const kinds = both.map(({ kind }) => kind);
  if (both.some(({ pair }) => !pair.before)) return conflict('give it different contents');
  if (both.some(({ pair }) => !pair.after))
    return both.some(({ pair }) => pair.after) ? conflict('delete it and change it') : undefined;
  if (kinds.every((kind) => kind === 'rename')) return conflict('give it different names');
  if (kinds.includes('rename') || kinds.includes('mode')) return undefined;
  if (kinds.includes('file')) return conflict('change it in ways that cannot be merged');
  // Their lines cannot be compared, so the three-way merge decides.
  if (!sameState(first.pair.before, second.pair.before)) return undefined;

  const gap = gapBetween(first.run, second.run);
  if (gap < 0) return conflict('change the same lines');
  if (gap === 0 && both.every(({ removed }) => removed.length === 0)) return conflict('add lines at the same place');
  return gap <= NEAR ? overlapOf('touching', both, 'are next to each other. Check that they fit together') : undefined;
}

/** New names that are taken twice, or as both a file and a folder. */
function clashesOfNames(pieces: readonly Piece[]): Overlap[] {
  const naming = pieces.filter(({ kind, pair }) => kind === 'rename' || !pair.before);
  const owners = new Map(naming.map((piece) => [piece.pair.path, piece]));
  return naming.flatMap((piece) =>
    [...ancestorsOf(piece.pair.path), piece.pair.path].flatMap((path) => {
      const owner = owners.get(path);
      if (!owner || owner.pair.oldPath === piece.pair.oldPath) return [];
      return overlapOf('conflict', [owner, piece], `both need the name ${readable(path)}`);
    }),
  );
}

function overlapOf(kind: Overlap['kind'], pieces: Pieces, what: string): Overlap {
  const path = readable(pieces[0].pair.oldPath);
  const names = pieces.map(({ id, candidate, title }) => `${id} of ${candidate} (${title})`);
  return {
    kind,
    path,
    pieces: pieces.map(({ candidate, id }) => ({ candidate, hunk: id })),
    message: `In ${path}, ${listOf(names)} ${what}.`,
  };
}

function byVersion(pieces: readonly Piece[]): Pieces[] {
  return groupBy(pieces, ({ pair }) => pair.oldPath).flatMap((inFile) =>
    groupBy(inFile, ({ pair }) => inFile.find((other) => sameState(other.pair.before, pair.before))),
  );
}

function groupBy(pieces: readonly Piece[], keyOf: (piece: Piece) => unknown): Pieces[] {
  const groups = new Map<unknown, Pieces>();
  for (const piece of pieces) {
    const key = keyOf(piece);
    if (!groups.get(key)?.push(piece)) groups.set(key, [piece]);
  }
  return [...groups.values()];
}
