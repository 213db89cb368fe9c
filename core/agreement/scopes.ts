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

/** What a patch shows of the definitions around a line. */
export interface Whereabouts {
  /** Outermost first. The line is in each of them. */
  names: string[];
  /** It may also be in a definition that begins above the hunk, such as a method of the last one named. */
  isVague: boolean;
  /** There may be a definition around the first one named. */
  isPartial: boolean;
}

const HOLDS_METHODS = /\b(class|struct|enum|trait|interface|module|impl)\b/;

/** Follows a hunk's lines and knows which definitions are open. */
export class ScopeTracker {
  private readonly open: { name: string; indent: number; line: string; isAnchor?: true }[] = [];
  private indent = 0;

  constructor(
    private readonly hunk: Hunk,
    private readonly path = '',
  ) {
    const name = definedName(hunk.anchor);
    if (name) this.open.push({ name, indent: 0, line: hunk.anchor, isAnchor: true });
    for (const line of hunk.enclosing ?? []) this.enter(line);
  }

  /** The innermost definitions around a line of code, as `Class.method`. Empty at the top level. */
  enter(line: string): string {
    const indent = (this.indent = indentOf(line));
    if (!/^\s*[)\]}]/.test(line)) while ((this.open.at(-1)?.indent ?? -1) >= indent) this.open.pop();
    const name = definedName(line);
    if (name) this.open.push({ name, indent, line });
    return this.open
      .slice(-2)
      .map((scope) => scope.name)
      .join('.');
  }

  /** Of the line that was entered last. */
  whereabouts(): Whereabouts {
    // An anchor has lost its indentation. A function there may be beside the next one, or a nested one that has ended.
    const trustsFunction = this.open.length === 1 && !this.path.endsWith('.py');
    const open = this.open.filter(({ isAnchor, line }) => !isAnchor || trustsFunction || HOLDS_METHODS.test(line));
    const innermost = open.at(-1);
    const isSeen = innermost ? !innermost.isAnchor : this.indent === 0;
    const isGuess = !this.hunk.enclosing;
    return {
      names: open.map(({ name }) => name),
      isVague: isGuess && !isSeen,
      isPartial: isGuess && (open[0]?.indent ?? 0) > 0,
    };
  }
}
