import type { Hunk } from '../patch/model';

const DEFINITIONS = [
  /^(?:[\w()]+ +){0,4}(?:def|fn|function\*?|class|struct|enum|trait|interface|module) +(?:self\.)?([\w$]+)/,
  /^func +(?:\([^)]*\) *)?(\w+)/,
  /^impl(?:<[^>]*>)? +(?:\S+ +for +)?(\w+)/,
  /^(?:export +)?(?:const|let|var) +([\w$]+) *= *(?:async +)?(?:function|\([^)]*\)[^=]*=>|\w+ *=>)/,
  /^(?!(?:if|for|while|switch|catch|return|else|new|match|try|synchronized)\b)(?:[\w<>[\],.*&:?]+ +){0,6}([\w$]+)\([^;()]*\)[^;=()]*\{$/,
];
// Most lines fail this, which is far cheaper than failing each of the above.
const MAY_DEFINE = /\{$|=>|(def|fn|func|function\*?|class|struct|enum|trait|interface|module) |^impl|function/;

export function definedName(line: string): string | undefined {
  const text = line.trim().slice(0, 300);
  if (!MAY_DEFINE.test(text) || !/[({:]|^(def|class|module) /.test(text)) return undefined;
  for (const pattern of DEFINITIONS) {
    const name = pattern.exec(text)?.[1];
    if (name) return name;
  }
  return undefined;
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** Follows a hunk's lines and knows which definitions are open. */
export class ScopeTracker {
  private readonly open: { name: string; indent: number }[] = [];

  constructor(hunk: Hunk) {
    const name = definedName(hunk.anchor);
    if (name) this.open.push({ name, indent: 0 });
    for (const line of hunk.enclosing ?? []) this.enter(line);
  }

  /** The innermost definitions around a line of code, as `Class.method`. Empty at the top level. */
  enter(line: string): string {
    const indent = indentOf(line);
    if (!/^\s*[)\]}]/.test(line)) while ((this.open.at(-1)?.indent ?? -1) >= indent) this.open.pop();
    const name = definedName(line);
    if (name) this.open.push({ name, indent });
    return this.open
      .slice(-2)
      .map((scope) => scope.name)
      .join('.');
  }
}
