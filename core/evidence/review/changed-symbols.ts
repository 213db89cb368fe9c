import { definitionAround, definitionsOf, type Definition } from '../../repo/definitions';
import { hasCode } from './lines';
import type { ReviewedFile } from './reviewed-file';

/** A definition that a patch touches. Each side lists all that go by the name, as there may be overloads. */
export interface ChangedSymbol {
  file: ReviewedFile;
  name: string;
  owner?: string;
  fullName: string;
  before: Definition[];
  after: Definition[];
  /** In the file after the patch. */
  line: number;
}

const MOST_SYMBOLS_IN_A_FILE = 500;

export function changedSymbols(file: ReviewedFile): ChangedSymbol[] {
  const [before, after] = [file.before?.tree, file.after?.tree];
  // A tree with a new error in it has lost definitions that the file still has.
  const isSound = after ? after.errorLine === undefined || before?.errorLine !== undefined : file.kind === 'delete';
  if (!isSound || (!before && file.kind !== 'add')) return [];

  const symbols = new Map<string, ChangedSymbol>();
  const note = (definition: Definition | undefined, line: number): void => {
    if (!definition || symbols.has(definition.fullName) || symbols.size >= MOST_SYMBOLS_IN_A_FILE) return;
    const { name, owner, fullName } = definition;
    const [was = [], is = []] = [before, after].map(
      (tree) => tree && definitionsOf(tree).filter((other) => other.fullName === fullName),
    );
    const nearest = is.find((other) => other.line <= line && line <= other.endLine) ?? is[0];
    symbols.set(fullName, { file, name, owner, fullName, before: was, after: is, line: nearest?.line ?? line });
  };
  for (const { added, removed, line } of file.runs) {
    if (after) for (const { number } of added.filter(hasCode)) note(definitionAround(after, number), number);
    if (before) for (const { oldNumber } of removed.filter(hasCode)) note(definitionAround(before, oldNumber), line);
  }
  return [...symbols.values()];
}
