import { definitionAround } from '../../../repo/definitions';
import { ancestorOf, type SyntaxNode, type SyntaxTree } from '../../../repo/syntax-tree';
import type { ReviewedFile } from '../../review/reviewed-file';
import type { Scene } from '../language';
import type { Dialect } from './dialects';
import { numberValue, stringValue } from './literals';

/** Something that the changed code treats specially. */
export interface Hint {
  /** The last four are written as in the code: `None`, a class that is tested for, `Mode.FAST`, and `strict=True`. */
  kind: 'string' | 'number' | 'name' | 'constant' | 'type' | 'member' | 'option';
  value: string;
  /** From 0 to 1: highest where it tells apart the most pairs. */
  aim: number;
}

type Found = Pick<Hint, 'kind' | 'value'>;

const LONGEST_STRING = 24;
const MOST_OF_A_KIND = 24;
const FEW = 10;
const MESSAGE = /^(raise|throw|import|import_from)_statement$|^import_declaration$/;
const TYPE_TEST = /^isinstance\(|\binstanceof\b/;
const PLACEHOLDER = /[$\\][\d&]|%[sdrvq]|\{\w*\}/;
const PATTERN_CALL = /^(re|regexp)\.\w+$|^RegExp$/;
const CLASS_SAMPLES: Record<string, string> = { d: '1', s: ' ', w: '_', W: '-', n: '\n', t: '\t', r: '\r' };
/** What a call says about the text that it expects. */
const IMPLIED: readonly [RegExp, readonly string[]][] = [
  [/^([lr]?strip|trim(Start|End)?|TrimSpace|isspace|Fields)$/, [' ']],
  [/^splitlines$/, ['\n', '\r\n']],
  [/^(RegExp|MustCompile|escape\w*|QuoteMeta)$/, ['+', '.', '(', '$']],
  [/^(en|de)code(URI\w*)?$|^(un)?quote$/, ['é', '%20', ' ']],
];

/** The characters and words that a regular expression names. */
export function namedByPattern(pattern: string): string[] {
  const plain = pattern.replace(/\(\?(P?<\w+>|<?[=!:])|\{[\d,]*\}/g, '(');
  return [...plain.matchAll(/\[\^?((?:\\.|[^\]\\])*)\]|\\(.)|([\w-]+|[^()|?*+^$.])/g)]
    .flatMap(([, set, escaped, text]) => {
      const unescaped = (character: string): string[] =>
        /[a-z\d]/i.test(character) ? [CLASS_SAMPLES[character] ?? ''] : [character];
      if (set === undefined) return escaped === undefined ? [text ?? ''] : unescaped(escaped);
      return [...set.matchAll(/\\(.)|(.)(?:-[^\\])?/g)].flatMap(([, code, first]) =>
        code ? unescaped(code) : [first ?? ''],
      );
    })
    .filter((text) => text !== '');
}

function foundAt(node: SyntaxNode, tree: SyntaxTree, dialect: Dialect): Found[] {
  const text = tree.textOf(node);
  const kind = node.type === 'rune_literal' ? 'string' : dialect.kinds.get(node.type);
  const strings = (values: readonly string[]): Found[] =>
    values
      .filter((value) => value.length <= LONGEST_STRING && !PLACEHOLDER.test(value))
      .map((value) => ({ kind: 'string', value }));
  if (node.type === 'regex_pattern') return strings(namedByPattern(text));
  if (node.type === 'string_fragment' && node.parent?.type === 'template_string')
    return strings(namedByPattern(text.replaceAll('\\\\', '\\')));
  if (kind === 'number') {
    // A number that is only passed on, such as a precision, is no bound.
    const value =
      /^argument/.test(node.parent?.type ?? '') &&
      !/^(Math\.|math\.)?(min|max)\(|NewInt/i.test(tree.textOf(node.parent?.parent))
        ? undefined
        : numberValue(text);
    return value === undefined
      ? []
      : [{ kind, value: String(node.parent && tree.textOf(node.parent) === `-${text}` ? -value : value) }];
  }
  if (kind === 'nothing' || kind === 'boolean') return [{ kind: 'constant', value: text }];
  if (kind === 'member' && node.field !== 'function' && /^[A-Z]\w*\.[A-Z]\w*$/.test(text))
    return [{ kind, value: text }];
  if (node.type === 'keyword_argument' && /^\w+=(True|False)$/.test(text)) return [{ kind: 'option', value: text }];
  if (kind === 'name' || /^(property|field)_identifier$/.test(node.type)) {
    const test = ancestorOf(node, ({ type }) => /^(call|binary_expression)$/.test(type));
    const type =
      /^is_([A-Z]\w+)$/.exec(text)?.[1] ??
      (node.field === undefined && /^[A-Z]./.test(text) && TYPE_TEST.test(tree.textOf(test)) && text);
    const implied = strings(IMPLIED.find(([name]) => name.test(text))?.[1] ?? []);
    return [{ kind: 'name', value: text }, ...(type ? [{ kind: 'type' as const, value: type }] : []), ...implied];
  }
  if (
    kind !== 'string' ||
    node.type === 'template_string' ||
    /^(expression_statement|block)$/.test(node.parent?.type ?? '')
  )
    return [];
  const isModule = node.field === 'source' || tree.textOf(node.parent?.parent).startsWith('require(');
  const isTypeName = tree.textOf(node.parent).startsWith('typeof ');
  if (isModule || isTypeName || ancestorOf(node, ({ type }) => MESSAGE.test(type))) return [];
  const value = stringValue(text);
  if (PATTERN_CALL.test(tree.textOf(node.parent?.parent?.children.find(({ named }) => named))))
    return strings(namedByPattern(value));
  // A run of marks is often a set of them, as in `strip('/?#')`.
  return strings([value, ...(/^[^\w\s]{2,6}$/.test(value) ? Array.from(value) : [])]);
}

/** What the edited lines name, and what the rest of their functions do. */
function foundIn(file: ReviewedFile, dialect: Dialect): { edited: Found[]; around: Found[] } {
  const [edited, around]: [Found[], Found[]] = [[], []];
  const sides = [
    { tree: file.after?.tree, lines: new Set(file.added.map(({ number }) => number)) },
    { tree: file.before?.tree, lines: new Set(file.removed.map(({ oldNumber }) => oldNumber)) },
  ];
  for (const { tree, lines } of sides) {
    if (!tree) continue;
    const functions = [...new Set([...lines].map((line) => definitionAround(tree, line)))].filter(
      (one) => one?.callable,
    );
    for (const node of tree.nodes.filter(({ whole, named }) => whole && named)) {
      const line = tree.lineOf(node);
      if (lines.has(line)) edited.push(...foundAt(node, tree, dialect));
      else if (functions.some((one) => one && one.line <= line && line <= one.endLine))
        around.push(...foundAt(node, tree, dialect));
    }
  }
  return { edited, around };
}

/** The literals and names in the candidates' diffs, and who has which. */
export class Hints {
  private readonly holders = new Map<string, Found & { ids: Set<string> }>();
  private readonly ids: string[];

  constructor(candidates: Scene['candidates'], dialect: Dialect) {
    this.ids = candidates.map(({ id }) => id);
    for (const { id, files } of candidates) {
      for (const file of files.filter(({ role, path }) => role === 'source' && dialect.files.test(path))) {
        const { edited, around } = foundIn(file, dialect);
        for (const found of edited) this.entry(found).ids.add(id);
        for (const found of around) this.entry(found);
      }
    }
  }

  /** The best aimed first. */
  aimedAt(apart: readonly (readonly [string, string])[]): Hint[] {
    const counts = new Map<string, number>();
    const crowds = new Map<string, number>();
    for (const { kind, ids } of this.holders.values()) if (ids.size > 0) crowds.set(kind, (crowds.get(kind) ?? 0) + 1);
    const crowdOf = (kind: string): number => crowds.get(kind) ?? 1;
    return [...this.holders.values()]
      .map(({ kind, value, ids }) => {
        const told = apart.filter(([a, b]) => ids.has(a) !== ids.has(b)).length;
        const aim =
          told > 0
            ? 0.6 + (0.4 * told) / apart.length
            : ids.size === 0
              ? 0.15
              : ids.size < this.ids.length
                ? 0.45
                : 0.35;
        // Among many, as in a table or a parser, each says little.
        return { kind, value, aim: kind === 'name' ? aim : aim * Math.min(1, Math.sqrt(FEW / crowdOf(kind))) };
      })
      .sort((a, b) => b.aim - a.aim)
      .filter(
        ({ kind }) =>
          kind === 'name' || (counts.set(kind, (counts.get(kind) ?? 0) + 1).get(kind) ?? 0) <= MOST_OF_A_KIND,
      );
  }

  private entry(found: Found): { ids: Set<string> } {
    const key = `${found.kind} ${found.value}`;
    const entry = this.holders.get(key) ?? { ...found, ids: new Set<string>() };
    this.holders.set(key, entry);
    return entry;
  }
}
