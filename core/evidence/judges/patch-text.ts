import { sourceEditOf } from '../../agreement/source-edit';
import type { FilePatch, Hunk, Patch } from '../../patch/model';
import { linesOf } from '../review/lines';
import { readable, withoutEnding } from '../../support/text';

// By indentation alone, a line of a docstring can look as if it opened a block.
const OPENER = /[:{(,]$|^(def|class|module)\b/;

/** The hunks that change source code, as a diff. A patch that has none is shown whole. */
export function sourceEditText(patch: Patch): string {
  const changesSource = (file: FilePatch, hunk: Hunk): boolean =>
    sourceEditOf({ files: [{ ...file, hunks: [hunk] }], recoveries: [] }).touchesSource;
  const source = patch.files.flatMap((file) => {
    const hunks = file.hunks.filter((hunk) => changesSource(file, hunk));
    const isMoved = file.kind !== 'modify' && file.hunks.length === 0 && !file.binary;
    return hunks.length > 0 || isMoved ? { ...file, hunks } : [];
  });
  const files = source.some(({ hunks }) => hunks.length > 0) ? source : patch.files;
  const hunkText = (hunk: Hunk): string[] => [
    `@@ ${placeOf(hunk)}`.trimEnd(),
    ...hunk.lines.map(({ kind, text }) => kind + withoutEnding(text)),
  ];
  return readable(files.flatMap((file) => [headingOf(file), ...file.hunks.flatMap(hunkText)]).join('\n'));
}

/** The whole patch, each line with its number in the file afterwards, so that a model can cite it. */
export function numberedText(patch: Patch): string {
  const lines = patch.files.flatMap((file) => [
    headingOf(file),
    ...linesOf(file.path, file.hunks).flatMap((hunk) => [
      '@@',
      ...hunk.map(({ kind, text, number, oldNumber }) => {
        const shown = file.kind === 'delete' ? oldNumber : kind === '-' ? '' : number;
        return `${String(shown).padStart(5)} ${kind}${text}`;
      }),
    ]),
  ]);
  return readable(lines.join('\n'));
}

/** The blocks above a hunk that are still open where its edit starts. */
function placeOf({ enclosing, anchor, lines }: Hunk): string {
  const toEdit = lines.slice(0, lines.findIndex(({ kind }) => kind !== ' ') + 1);
  const depth = toEdit.reduce(
    (least, { text }) => (text.trim() ? Math.min(least, text.search(/\S/)) : least),
    Infinity,
  );
  const open = enclosing?.filter((line) => line.search(/\S/) < depth && OPENER.test(line.trim()));
  return open?.map((line) => line.trim()).join(' ') ?? anchor;
}

function headingOf({ kind, oldPath, path, binary }: FilePatch): string {
  return `${kind} ${oldPath === path ? '' : `${oldPath} to `}${path}${binary ? ' (binary)' : ''}`;
}
