import type { CodeSymbol } from '../locate/symbols';
import { roleOf, type FileRole } from '../patch/file-roles';
import type { RankedCandidate } from '../verdict/ranking';
import { sha256 } from '../support/hash';
import type { Control } from '../support/progress';
import { inParallel } from '../support/parallel';
import { editsOf, type EditedLine, type ComparedHunk, type SymbolReader } from './comparison-edits';
import type { OpenCase } from '../workspace/open-case';

/** Which candidates change which functions. Of identical candidates, only the first is in it. */
export interface Comparison {
  /** Source first, and then those that most candidates change. */
  files: ComparedFile[];
  omittedFiles: number;
  hunks: ComparedHunk[];
  /** The candidates that cannot be applied to the working tree as it is now, and why. */
  conflicts: { id: string; reasons: string[] }[];
}

export interface ComparedFile {
  path: string;
  role: FileRole;
  edits: PlaceEdit[];
  places: ComparedPlace[];
}

/** Without names, all of a file that is in no class or function. */
export interface ComparedPlace extends Pick<CodeSymbol, 'class_name' | 'function_name'> {
  edits: PlaceEdit[];
}

/** What one candidate does to one place. */
export interface PlaceEdit {
  id: string;
  line: number;
  added: number;
  removed: number;
  /** Equal where candidates make the same edit, blank lines aside. */
  variant: string;
  hunks: string[];
}

const ROLES: FileRole[] = ['source', 'test', 'config', 'docs', 'scratch', 'generated'];
const MOST_FILES = 100;
const AT_ONCE = 4;

export async function compareCandidates(
  openCase: OpenCase,
  symbolsOf: SymbolReader,
  control: Control = {},
): Promise<Comparison> {
  const all = (await openCase.view()).ranking?.candidates ?? [];
  const candidates = all.filter(
    ({ id, status }, index) =>
      status !== 'unreadable' && !all.slice(0, index).some(({ identicalTo }) => identicalTo.includes(id)),
  );
  const files = filesInOrder(candidates);
  const shown = new Set(files.slice(0, MOST_FILES).map(({ path }) => path));
  const edits = await inParallel(candidates, AT_ONCE, (candidate) => {
    control.signal?.throwIfAborted();
    return editsOf(openCase, candidate, shown, symbolsOf);
  });
  const lines = edits.flatMap((one) => one.lines);
  return {
    files: files
      .slice(0, MOST_FILES)
      .map((file) => ({ ...file, ...compareFile(lines.filter(({ path }) => path === file.path)) })),
    omittedFiles: files.length - shown.size,
    hunks: edits.flatMap(({ hunks }) => hunks),
    conflicts: edits.flatMap(({ id, conflicts }) => (conflicts.length ? [{ id, reasons: conflicts }] : [])),
  };
}

function filesInOrder(candidates: readonly RankedCandidate[]): Pick<ComparedFile, 'path' | 'role'>[] {
  const files = groupBy(
    candidates.flatMap((candidate) => candidate.files),
    ({ path }) => path,
  );
  return files
    .map(([{ path, change }, ...others]) => ({
      path,
      role: roleOf({ path, kind: change }),
      count: others.length,
    }))
    .sort((one, other) => ROLES.indexOf(one.role) - ROLES.indexOf(other.role) || other.count - one.count)
    .map(({ path, role }) => ({ path, role }));
}

function compareFile(lines: readonly EditedLine[]): Pick<ComparedFile, 'edits' | 'places'> {
  // The text of a patch shows a method, but seldom its class.
  const named = groupBy(lines, ({ place }) => JSON.stringify(place)).map(([{ place }]) => place);
  const placeOf = ({ place, isGuessed }: EditedLine): EditedLine['place'] => {
    const namesakes = named.filter((other) => other.class_name && other.function_name === place.function_name);
    return (isGuessed && !place.class_name && place.function_name && namesakes.length === 1 && namesakes[0]) || place;
  };
  const places = groupBy(lines, (line) => JSON.stringify(placeOf(line)))
    .sort(([one], [other]) => one.oldLine - other.oldLine)
    .map((own) => ({ ...placeOf(own[0]), edits: editsAmong(own) }));
  return { edits: editsAmong(lines), places };
}

function editsAmong(lines: readonly EditedLine[]): PlaceEdit[] {
  return groupBy(lines, ({ id }) => id).map((own) => {
    const written = own.filter(({ text }) => text.trim() !== '');
    const telling = written.length > 0 ? written : own;
    return {
      id: own[0].id,
      line: (telling[0] ?? own[0]).line,
      added: own.filter(({ kind }) => kind === '+').length,
      removed: own.filter(({ kind }) => kind === '-').length,
      variant: sha256(JSON.stringify(telling.map(({ kind, oldLine, text }) => [kind, oldLine, text.trimEnd()]))),
      hunks: [...new Set(own.map(({ hunk }) => hunk))],
    };
  });
}

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups.values()];
}
