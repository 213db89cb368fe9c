import { isBuiltIn } from '../../../review/known-names';
import { importsOf } from '../../../../repo/imports';
import { depthChange, maskOf, splitOutside } from './statements';

const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
const NAME = /(?<![\p{L}\d_]|\.\s*)[\p{L}_][\p{L}\d_]*(?![\p{L}\d_"])/gu;
const LONGEST_FILLED = 4000;
export const ASSIGNS = /(?<![=!<>+\-*/%&|^:@])=(?!=)/;

export function isImport(code: string): boolean {
  return /^(import|from) /.test(code);
}

export function isExpression(code: string): boolean {
  const isStatement = /^(@|(import|from|def|class|if|for|while|with|try|del|raise|assert|async|return|pass|global)\b)/;
  return !isStatement.test(code) && splitOutside(code.replace(/\blambda\b[^:]*/, ''), /(?<![=!<>])=(?!=)/).length === 1;
}

/** Where code uses a variable: not an attribute, and not the name of an argument. */
export function variablesIn(code: string): { name: string; at: number }[] {
  const mask = maskOf(code);
  const found: { name: string; at: number }[] = [];
  let [seen, depth] = [0, 0];
  for (const { 0: name, index: at } of mask.matchAll(NAME)) {
    [depth, seen] = [depth + depthChange(mask.slice(seen, at)), at];
    const isLabel = depth > 0 && /^ *=(?!=)/.test(mask.slice(at + name.length, at + name.length + 4));
    if (!isLabel && !KEYWORDS.has(name)) found.push({ name, at });
  }
  return found;
}

const namesIn = (mask: string): string[] => mask.match(NAME) ?? [];

function targetsOf(line: string): string[] {
  const targets = splitOutside(line, ASSIGNS).slice(0, -1);
  return targets.flatMap((target) =>
    /^[\p{L}\d_\s,*()[\]]+(:.*)?$/u.test(target) && !/\w[([]/.test(target.split(':')[0] ?? '')
      ? namesIn(target.split(':')[0] ?? '')
      : [],
  );
}

/** The names that a statement gives a value to. */
export function boundBy(code: string): string[] {
  if (isImport(code)) return importsOf('a.py', code).map(({ local }) => local.split('.')[0] ?? local);
  const mask = maskOf(code);
  const defined = /^(?:async )?(?:def|class) +(\w+)/m.exec(mask)?.[1];
  if (defined) return [defined];
  if (!/^(if|for|while|with|try)\b/.test(mask)) return targetsOf(mask);
  return boundWithin(mask);
}

/** Errs toward "bound": scopes inside the statement are not told apart. */
function boundWithin(mask: string): string[] {
  const binders =
    /\bfor\b([^:=]+?)\bin\b|\bas +(\w+|\([\w, ]+\))|\blambda\b([^:]*):|\b(?:def|class) +(\w+)|(\w+) *:=|\bimport +(\([^)]*\)|.*)/g;
  const parameters = [...mask.matchAll(/\bdef +\w+\(([^]*?)\)(?: *->.*)?:/g)].flatMap(([, list = '']) =>
    splitOutside(list, /,/).flatMap((item) => /\w+/.exec(item) ?? []),
  );
  const assigned = [...mask.matchAll(/^[ \t]+([\w, ()]+?)(?:: .+)? *=(?!=)/gm)].flatMap(([, targets = '']) =>
    /\w\(/.test(targets) ? [] : namesIn(targets),
  );
  return [
    ...[...mask.matchAll(binders)].flatMap((match) => namesIn(match.slice(1).join(' '))),
    ...parameters,
    ...assigned,
  ];
}

/** The names that a statement needs from before it. */
export function readBy(code: string): string[] {
  if (isImport(code)) return [];
  const mask = maskOf(code).replace(/^\s*from \S+ import/gm, 'import');
  const own = new Set(boundWithin(mask));
  const isPlainAssignment = !/:\n/.test(mask) && targetsOf(mask).length > 0;
  const used = variablesIn(
    isPlainAssignment
      ? splitOutside(code, ASSIGNS).slice(1).join(' = ')
      : code.replace(/^\s*from \S+ import/gm, 'import'),
  );
  // In a call that spans lines, `name=value` looks like an assignment.
  const isBlock = /^(@|(async|def|class|if|for|while|with|try)\b)/.test(mask);
  const inner = isBlock ? own : new Set(boundWithin(mask.replaceAll('\n', ' ')));
  return [...new Set(used.map(({ name }) => name))].filter((name) => !inner.has(name));
}

/** The names that statements read before any of them has bound them. */
export function missingFrom(statements: readonly string[]): string[] {
  const [bound, missing] = [new Set<string>(), new Set<string>()];
  const anywhere = new Set(statements.flatMap(boundBy));
  for (const code of statements) {
    const known = /^(@|async def|def|class)/.test(code) ? anywhere : bound;
    for (const name of readBy(code)) if (!known.has(name) && !isBuiltIn(name, true)) missing.add(name);
    for (const name of boundBy(code)) bound.add(name);
  }
  return [...missing];
}

/** Those of `earlier` that bind what `later` reads, and what they need in turn. */
export function neededBy(
  later: readonly string[],
  earlier: readonly string[],
  isKept?: (code: string) => boolean,
): string[] {
  const wanted = new Set(later.flatMap(readBy));
  const facts = earlier.map((code) => ({ code, bound: boundBy(code), isNeeded: false }));
  for (let size = -1; size !== wanted.size;) {
    size = wanted.size;
    for (const fact of facts.toReversed()) {
      if (fact.isNeeded || !(fact.bound.some((name) => name === '*' || wanted.has(name)) || isKept?.(fact.code)))
        continue;
      fact.isNeeded = true;
      for (const name of readBy(fact.code)) wanted.add(name);
    }
  }
  return facts.filter(({ isNeeded }) => isNeeded).map(({ code }) => code);
}

/** The code as it is where it would grow too long, as it does when values are put into each other again and again. */
export function withValue(code: string, variable: string, value: string): string {
  const isAtom = splitOutside(value, /[\s+*/%|&^~<>@,-]/).length === 1;
  const uses = variablesIn(code).filter(({ name }) => name === variable);
  if (code.length + uses.length * value.length > LONGEST_FILLED) return code;
  return uses.reduceRight((text, { at }) => {
    const [before, after] = [text.slice(0, at), text.slice(at + variable.length)];
    const standsAlone = /(^|[(,=[]) *$/.test(before) && /^ *([),\]]|$)/.test(after);
    return before + (standsAlone || (isAtom && !/^\d/.test(value)) ? value : `(${value})`) + after;
  }, code);
}
