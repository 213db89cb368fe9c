import type { SyntaxNode, SyntaxTree } from '../../../repo/syntax-tree';
import type { Body } from './bodies';

/** One way in which a function's contract has changed. */
export interface Shift {
  /** The rest of a sentence that begins with the function's name. */
  says: string;
  /** In the function after the patch. Absent for something that is gone. */
  at?: SyntaxNode;
  /** Few fixes mean to do this, so it counts as intended only if the issue has one of these words. */
  excusedBy?: RegExp;
  /** Why a call of the function no longer works, if it does not. */
  breaks?: (call: SyntaxNode, tree: SyntaxTree) => string | undefined;
}

export type Comparison = (before: Body, after: Body) => Shift[];

export function quoted(names: Iterable<string>): string[] {
  return [...names].map((name) => `\`${name}\``);
}
