import { statementsOf, type SyntaxNode } from '../../../repo/syntax-tree';
import type { Dialect, Kind } from './dialects';

/** A piece of code, in words that fit every language. */
export interface Term {
  kind: Kind;
  /** The grammar's own word for it, and its role in the parent. */
  type: string;
  field?: string;
  text: string;
  /** Offsets into its statement. */
  start: number;
  end: number;
  parts: Term[];
  parent?: Term;
}

const WRAPPERS = /^(expression_statement|literal_element|expression_list)$/;
const LITERALS = new Set<Kind>(['string', 'number', 'boolean', 'nothing']);

/** `origin` is where the statement starts in `source`. */
export function termOf(node: SyntaxNode, source: string, origin: number, dialect: Dialect): Term {
  const parts = statementsOf(node).map((child) => termOf(child, source, origin, dialect));
  const { type, field } = node;
  const [only] = parts;
  if (only && parts.length === 1 && WRAPPERS.test(type)) return Object.assign(only, { field });
  const text = source.slice(node.start, node.end);
  let kind = dialect.kinds.get(type) ?? 'other';
  if (kind === 'unary' && only?.kind === 'number' && text.startsWith('-')) kind = 'number';
  else if (kind === 'string' && parts.some((part) => /interpolation|substitution/.test(part.type))) kind = 'other';
  else if (kind === 'list' && only?.kind === 'entry') kind = 'map';
  const [start, end] = [node.start - origin, node.end - origin];
  const term: Term = { kind, type, field, text, start, end, parts: LITERALS.has(kind) ? [] : parts };
  for (const part of parts) part.parent = term;
  return term;
}

/** Parents first. It does not go below those that `stops` accepts. */
export function within(term: Term, stops?: (term: Term) => boolean, found: Term[] = []): Term[] {
  found.push(term);
  if (!stops?.(term)) for (const part of term.parts) within(part, stops, found);
  return found;
}

export function isLiteral({ kind }: Term): boolean {
  return LITERALS.has(kind);
}

export function isScope({ kind }: Term): boolean {
  return kind === 'function' || kind === 'definition';
}

export function partOf(term: Term | undefined, ...fields: string[]): Term | undefined {
  return term?.parts.find(({ field }) => fields.includes(field ?? ''));
}

export function calleeOf(call: Term): Term | undefined {
  return partOf(call, 'function', 'constructor');
}

/** The `b` of `a.b`, or the name itself. */
export function lastNameOf(term: Term | undefined): Term | undefined {
  return term?.kind === 'member' ? term.parts.at(-1) : term?.kind === 'name' ? term : undefined;
}

export function calledName(call: Term): string {
  return lastNameOf(calleeOf(call))?.text ?? '';
}

/** The `a` of `a.b[0].c()`. */
export function rootOf(term: Term): Term {
  const [first] = term.parts;
  return first && /^(member|index|call)$/.test(term.kind) ? rootOf(first) : term;
}

/** The brackets of a call, with the arguments as parts. */
export function argumentListOf(call: Term): Term | undefined {
  const list = partOf(call, 'arguments');
  return list?.kind === 'other' && list.text.startsWith('(') ? list : undefined;
}

export function argumentsOf(call: Term): Term[] {
  return argumentListOf(call)?.parts ?? [];
}

export function keyOf(entry: Term): string {
  return entry.parts[0]?.text.replace(/^['"]|['"]$/g, '') ?? '';
}

/** An entry's value, or the term itself. */
export function valueOf(term: Term): Term {
  return term.kind === 'entry' ? (term.parts.at(-1) ?? term) : term;
}

/** The call to which a term is passed, by position or by name. */
export function passedTo(term: Term): Term | undefined {
  const holder = term.parent?.type === 'keyword_argument' ? term.parent.parent : term.parent;
  return holder?.field === 'arguments' && holder.kind === 'other' ? holder.parent : undefined;
}

/** Whether a name reads or binds a variable, unlike that of an attribute, a named argument or a struct's field. */
export function isVariable({ kind, field, parent, start }: Term): boolean {
  if (kind !== 'name' || field === 'attribute') return false;
  if (parent?.type === 'qualified_type') return field === 'package';
  return !(/^key(word_argument|ed_element)$/.test(parent?.type ?? '') && parent?.start === start);
}

/** Its text, in brackets if it could not otherwise stand beside an operator or before a dot. */
export function operandText({ kind, type, text }: Term): string {
  const isLoose = /^(operation|unary|function)$/.test(kind) || /conditional|ternary|await|^as_/.test(type);
  return isLoose || text.startsWith('-') ? `(${text})` : text;
}
