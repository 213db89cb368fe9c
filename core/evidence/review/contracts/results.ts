import { fieldOf, type SyntaxNode, type SyntaxTree } from '../../../repo/syntax-tree';
import { listOf } from '../../../support/text';
import type { Body } from './bodies';
import { isCall, isIndex, isMember, partsOfCall, plainText } from './nodes';
import type { Comparison, Shift } from './shift';
import { LAZY, NOTHING, OPAQUE, PART, resultsOf } from './values';

const isArgument = (kind: string): boolean => kind.startsWith('argument ');
const isShared = (kind: string): boolean => kind.startsWith('shared ');
const isKnown = (kind: string): boolean => kind !== OPAQUE && kind !== PART && !isArgument(kind) && !isShared(kind);
const isAsync = ({ definition }: Body): boolean => definition.callable.children.some(({ type }) => type === 'async');
const isSame = (a: string, b: string): boolean =>
  a === b || ([a, b].includes('a tuple') && [a, b].every((kind) => kind.startsWith('a tuple')));

export const resultShifts: Comparison = (before, after) => {
  const at = after.definition.callable;
  if (isAsync(before) !== isAsync(after)) return asyncShifts(before, after);
  const [then, now] = [[...resultsOf(before).keys()], resultsOf(after)];
  const kinds = [...now.keys()];
  const fresh = kinds.filter((kind) => !then.some((old) => isSame(old, kind)));
  const gone = then.filter((old) => !kinds.some((kind) => isSame(old, kind)));
  const shifts: Shift[] = [];

  const [declared, wasDeclared] = [declaredBy(after), declaredBy(before)];
  const [novel] = fresh.filter((kind) => isKnown(kind) && kind !== NOTHING);
  // What is not known of one side may be just what is known of the other.
  const isReplaced = gone.some(isKnown) && kinds.every(isKnown);
  if (novel !== undefined && then.length > 0 && (then.every(isKnown) || isReplaced)) {
    const old = listOf(then.filter(isKnown));
    const says = gone.some(isKnown)
      ? `now returns ${novel}, where it returned ${old}`
      : `can now return ${novel} as well as ${old}`;
    shifts.push({ says, at: now.get(novel), breaks: novel === LAZY ? needsAList : undefined });
  } else if (fresh.includes(NOTHING) && then.length > 0 && !then.includes(OPAQUE)) {
    shifts.push({ says: 'can now return nothing', at: now.get(NOTHING), breaks: needsAValue });
  } else if (declared && wasDeclared && declared !== wasDeclared && /^(go|java|rust)$/.test(after.tree.grammar)) {
    shifts.push({ says: `now returns \`${declared}\`, where it returned \`${wasDeclared}\``, at });
  }

  const isKept = (kind: string): boolean => after.parameters.some(({ name }) => kind === `argument ${name}`);
  const [passedBack] = gone.filter(isKept);
  if (passedBack !== undefined && !kinds.includes(OPAQUE) && shifts.length === 0)
    shifts.push({
      says: `no longer gives back \`${passedBack.slice('argument '.length)}\` itself`,
      at: [...now.values()].at(-1),
    });
  const [shared] = then.some(isShared) ? [] : fresh.filter(isShared);
  if (shared !== undefined) {
    const says = `now hands every caller the same object, from \`${shared.slice('shared '.length)}\``;
    shifts.push({ says, at: now.get(shared) });
  }
  return shifts;
};

function declaredBy({ definition: { callable }, tree }: Body): string {
  return plainText(fieldOf(callable, 'return_type') ?? fieldOf(callable, 'result') ?? fieldOf(callable, 'type'), tree);
}

function asyncShifts(before: Body, after: Body): Shift[] {
  const at = after.definition.callable;
  const plainSide = isAsync(after) ? before : after;
  // In JavaScript the plain function may have handed back a promise.
  const mayBePromise = plainSide.tree.grammar !== 'python' && resultsOf(plainSide).has(OPAQUE);
  if (!isAsync(after)) return mayBePromise ? [] : [{ says: 'is no longer async', at }];
  const breaks: Shift['breaks'] = ({ parent }, tree) =>
    /^(await|return|argument|arrow_function)/.test(parent?.type ?? '') ||
    /\.\s*(then|catch|finally)$/.test(tree.textOf(parent))
      ? undefined
      : 'This call does not await it';
  return [{ says: 'is now async', at, breaks: mayBePromise ? undefined : breaks }];
}

function needsAList(call: SyntaxNode, tree: SyntaxTree): string | undefined {
  const { parent } = call;
  const outer = parent?.parent;
  const isMeasured =
    (!!outer && isCall(outer) && partsOfCall(outer, tree).name === 'len') || tree.textOf(parent).endsWith('.length');
  return isMeasured || (parent && isIndex(parent) && parent.start === call.start)
    ? 'This call needs a list'
    : undefined;
}

function needsAValue({ parent, start }: SyntaxNode, tree: SyntaxTree): string | undefined {
  const isUsed =
    parent && (isMember(parent) || isIndex(parent)) && parent.start === start && !tree.textOf(parent).includes('?.');
  return isUsed ? 'This call uses the result without a check' : undefined;
}
