import type { CodeFile } from '../../../repo/code-file';
import { usesOf, type Use } from '../../../repo/references';
import type { LineRange } from '../../../repo/syntax';
import type { RelatedLocation } from '../finding';
import { isInTest } from '../impact';
import type { Subject } from '../rule';
import type { Body } from './bodies';
import { isCall, partsOfCall } from './nodes';
import type { Shift } from './shift';

const MOST_FILES_PARSED = 12;

/** The calls outside tests that the patch leaves as they are, and that the shift breaks. */
export async function brokenCalls(
  { breaks }: Shift,
  { path, definition }: Body,
  { codebase, syntax }: Subject,
): Promise<RelatedLocation[]> {
  if (!breaks || !codebase) return [];
  const byFile = new Map<CodeFile, Use[]>();
  for (const use of usesOf({ path, name: definition.name, owner: definition.owner }, codebase)) {
    if (use.kind === 'call' && use.certain && !isInTest(use) && !codebase.isNew(use.file.path, use.line, use.line))
      byFile.set(use.file, [...(byFile.get(use.file) ?? []), use]);
  }
  const broken: RelatedLocation[] = [];
  for (const [file, uses] of [...byFile].slice(0, MOST_FILES_PARSED)) {
    const { tree } = await syntax.parse(
      file.path,
      file,
      uses.map(({ line }): LineRange => [line, line]),
    );
    for (const call of tree?.nodes.filter((node) => isCall(node) && node.whole) ?? []) {
      const use =
        tree && uses.find(({ line, name }) => tree.lineOf(call) === line && partsOfCall(call, tree).name === name);
      const message = use && breaks(call, tree);
      if (message !== undefined && use) broken.push({ file: file.path, line: use.line, message });
    }
  }
  return broken;
}
