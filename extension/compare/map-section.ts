import {
  hasFiles,
  type ComparedFile,
  type ComparedPlace,
  type Comparison,
  type Place,
  type PlaceEdit,
  type RankedCandidate,
  type Selection,
} from '../../server/protocol';
import { countOf } from '../ui/plain-text';
import type { Cell, Entry, Section, SheetRow } from './sheet';

export const SHAPES = ['●', '■', '▲', '◆'];
const MOST_UNCHANGED_SUSPECTS = 3;

export function hunkKey(candidate: string, hunk: string): string {
  return `${hunk} ${candidate}`;
}

export function picksOf(keys: readonly string[]): Selection['picks'] {
  const hunks = new Map<string, string[]>();
  for (const key of keys) {
    const [hunk, candidate] = [key.slice(0, key.indexOf(' ')), key.slice(key.indexOf(' ') + 1)];
    hunks.set(candidate, [...(hunks.get(candidate) ?? []), hunk]);
  }
  return [...hunks].map(([candidate, own]) => ({ candidate, hunks: own }));
}

/** Which candidates change which functions, and which of them in the same way. */
export function mapSection(
  { files, omittedFiles }: Comparison,
  candidates: readonly RankedCandidate[],
  located: readonly Place[],
): Section {
  const suspects = suspectsAmong(located);
  const rowOf = (file: ComparedFile, place: ComparedPlace, label: string): SheetRow => {
    const { path } = file;
    const { class_name, function_name, edits } = place;
    const suspect = suspects.find((one) => one.file === path && function_name && nameOf(one) === nameOf(place));
    return {
      key: JSON.stringify([path, class_name, function_name]),
      label,
      kind: 'function',
      details: suspectMark(suspect),
      isOpen: edits.length > 0 ? false : undefined,
      cells: candidates.map((candidate) => editCell(candidate, { ...file, edits }, candidates, suspect !== undefined)),
    };
  };
  const rowsOf = (file: ComparedFile): SheetRow[] => {
    const { path, places, edits } = file;
    const isNew = candidates.every(({ files }) => files.every((one) => one.path !== path || one.change === 'add'));
    const details = suspectMark(suspects.find((one) => one.file === path && !nameOf(one)));
    const whole: SheetRow = { ...rowOf(file, { edits }, path), key: path, kind: 'file', details };
    if (edits.length > 0 && (isNew || !places.some(nameOf))) return [whole];
    // The text of a patch may simply not show the function that it is in.
    const isSure = ({ id }: PlaceEdit): boolean => candidates.some((one) => one.id === id && hasFiles(one));
    const labelOf = (place: ComparedPlace): string =>
      nameOf(place) || (place.edits.some(isSure) ? '(top level)' : '(function not known)');
    const inner = places.map((place) => rowOf(file, place, labelOf(place)));
    if (inner.length === 1) return inner.map((row) => ({ ...row, file: path }));
    return [{ ...whole, isOpen: undefined, cells: candidates.map((one) => fileCell(one, file)) }, ...inner];
  };

  const rows = withSuspects(files, suspects).flatMap(rowsOf);
  // The code of the place that most of them change is shown unasked.
  const changers = ({ cells }: SheetRow): number => cells.filter(({ hunks }) => hunks?.length).length;
  const main = rows.filter(({ isOpen }) => isOpen === false).sort((one, other) => changers(other) - changers(one))[0];
  if (main) main.isOpen = true;
  const more = omittedFiles > 0 ? ` Not shown: ${countOf(omittedFiles, 'more file')}.` : '';
  return { title: 'Changes', hint: `The same shape is the same edit. Tick parts to apply only those.${more}`, rows };
}

function nameOf({ class_name, function_name }: Pick<Place, 'class_name' | 'function_name'>): string {
  return [class_name, function_name].filter(Boolean).join('.');
}

function suspectsAmong(places: readonly Place[]): Place[] {
  return places.flatMap((place) => [
    ...(place.mark === 'pinned' || (place.isConfident && place.mark !== 'excluded') ? [place] : []),
    ...suspectsAmong(place.children),
  ]);
}

function suspectMark(place: Place | undefined): Entry[] {
  if (!place) return [];
  const text = place.mark === 'pinned' ? 'you pinned this' : 'the issue points here';
  return [{ sign: '◎', text, tone: 'suspect' }];
}

/** A suspected function that nobody changes is worth a row too. */
function withSuspects(files: readonly ComparedFile[], suspects: readonly Place[]): ComparedFile[] {
  const all = files.map((file) => ({ ...file, places: [...file.places] }));
  for (const suspect of suspects.filter(({ function_name }) => function_name).slice(0, MOST_UNCHANGED_SUSPECTS)) {
    let file = all.find(({ path }) => path === suspect.file);
    if (!file) all.push((file = { path: suspect.file, role: 'source', edits: [], places: [] }));
    const { class_name, function_name } = suspect;
    if (!file.places.some((place) => nameOf(place) === nameOf(suspect)))
      file.places.push({ class_name, function_name, edits: [] });
  }
  return all;
}

function editCell(
  candidate: RankedCandidate,
  { path, role, edits }: ComparedFile,
  candidates: readonly RankedCandidate[],
  isSuspected: boolean,
): Cell {
  const weightOf = (some: readonly PlaceEdit[]): number =>
    some.reduce((sum, { id }) => sum + 1 + (candidates.find((one) => one.id === id)?.identicalTo.length ?? 0), 0);
  const readable = candidates.filter(({ files }) => files.length > 0).length;
  const own = edits.find(({ id }) => id === candidate.id);
  if (!own) {
    const isMissed = isSuspected && candidate.files.length > 0 && 2 * edits.length > readable;
    return { entries: [isMissed ? { sign: '⚠', text: 'leaves it unchanged', tone: 'warning' } : blank(candidate)] };
  }
  const alike = (variant: string): number => weightOf(edits.filter((edit) => edit.variant === variant));
  const shared = [...new Set(edits.map(({ variant }) => variant))].filter((variant) => alike(variant) > 1);
  const group = shared.indexOf(own.variant);
  // Nobody strays by being the only one to write a test, or to find the place.
  const strays = readable > 2 && !isSuspected && role !== 'test' && role !== 'docs';
  const look: Entry =
    edits.length === 1 && readable > 1
      ? { sign: strays ? '⚠' : '○', text: 'only this one', tone: strays ? 'warning' : 'own' }
      : group === -1
        ? { sign: '○', text: readable > 1 ? 'its own edit' : 'changed', tone: 'own' }
        : {
            sign: SHAPES[group] ?? String(group + 1),
            spoken: `Edit ${group + 1}:`,
            text: `${alike(own.variant)} agree`,
            tone: `alike-${group % SHAPES.length}`,
          };
  return cellOf(candidate, path, own, { ...look, detail: `${changeOf(candidate, path)} ${sizeOf(own)}`.trim() });
}

function fileCell(candidate: RankedCandidate, { path, edits }: ComparedFile): Cell {
  const own = edits.find(({ id }) => id === candidate.id);
  if (!own) return { entries: [blank(candidate)] };
  return cellOf(candidate, path, own, { text: `${changeOf(candidate, path)} ${sizeOf(own)}`.trim(), tone: 'quiet' });
}

function changeOf({ files }: RankedCandidate, path: string): string {
  const { change = 'modify' } = files.find((file) => file.path === path) ?? {};
  return { modify: '', add: 'new', delete: 'deleted', rename: 'renamed', copy: 'copied' }[change];
}

function cellOf(candidate: RankedCandidate, path: string, { line, hunks }: PlaceEdit, entry: Entry): Cell {
  return {
    entries: [{ ...entry, action: { kind: 'open', id: candidate.id, path, line } }],
    hunks: hunks.map((hunk) => hunkKey(candidate.id, hunk)),
  };
}

function blank({ status }: RankedCandidate): Entry {
  return { sign: '–', spoken: status === 'unreadable' ? 'not known' : 'no change', text: '', tone: 'quiet' };
}

export function sizeOf({ added, removed }: { added: number; removed: number }): string {
  return `+${added} −${removed}`;
}
