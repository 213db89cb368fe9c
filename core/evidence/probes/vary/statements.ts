import type { SyntaxReader } from '../../../repo/syntax';
import { LinedText, statementsOf } from '../../../repo/syntax-tree';
import type { Script } from '../script';
import type { Dialect } from './dialects';
import { importedNames } from './imported-names';
import { calledName, isScope, isVariable, partOf, termOf, within, type Term } from './terms';

export interface Statement {
  text: string;
  /** None if it does not parse. */
  terms: Term[];
  binds: ReadonlySet<string>;
  uses: ReadonlySet<string>;
  /** An import, or a call that stands for one. It is never varied. */
  isImport: boolean;
  /** It binds names that cannot be seen, as `import *` does. */
  isOpen: boolean;
}

/** A script, read. */
export interface Program {
  all: Statement[];
  /** How many of them are set-up. */
  setupLength: number;
}

/** A term, and the index of its statement. */
export interface Site {
  at: number;
  term: Term;
}

const MOST_KEPT = 20_000;

/** Parses each statement once, and many in one go. */
export class StatementReader {
  private readonly known = new Map<string, Statement>();

  constructor(
    private readonly dialect: Dialect,
    private readonly syntax: SyntaxReader,
  ) {}

  async read(scripts: readonly Script[]): Promise<Program[]> {
    if (this.known.size > MOST_KEPT) this.known.clear();
    const texts = [...new Set(scripts.flatMap(({ setup, statements }) => [...setup, ...statements]))];
    const found = new Map(texts.map((text) => [text, this.known.get(text)]));
    for (const statement of await this.parse(texts.filter((text) => !found.get(text)))) {
      found.set(statement.text, statement);
      this.known.set(statement.text, statement);
    }
    return scripts.map(({ setup, statements }) => ({
      all: [...setup, ...statements].map((text) => found.get(text) as Statement),
      setupLength: setup.length,
    }));
  }

  private async parse(texts: readonly string[]): Promise<Statement[]> {
    if (texts.length === 0) return [];
    const { separator, extension } = this.dialect;
    const source = new LinedText(texts.join(separator) + separator);
    const { tree } = await this.syntax.parse(`probe.${extension}`, source, [[1, source.lineCount]]);
    if (tree && tree.errorLine === undefined) {
      const nodes = statementsOf(tree.root).filter(({ type }) => type !== 'empty_statement');
      let [origin, next] = [0, 0];
      return texts.map((text) => {
        const terms: Term[] = [];
        for (let node = nodes[next]; node && node.start < origin + text.length; node = nodes[++next])
          terms.push(termOf(node, source.text, origin, this.dialect));
        origin += text.length + separator.length;
        return this.describe(text, terms);
      });
    }
    if (texts.length === 1) return texts.map((text) => this.describe(text, []));
    const half = texts.length >> 1;
    return [...(await this.parse(texts.slice(0, half))), ...(await this.parse(texts.slice(half)))];
  }

  private describe(text: string, terms: Term[]): Statement {
    const [first] = terms;
    if (first && terms.every(({ kind }) => kind === 'import')) {
      const names = terms.flatMap(importedNames).map(({ name }) => name);
      const isOpen = names.includes('*');
      return { text, terms, binds: new Set(names), uses: new Set(), isImport: true, isOpen };
    }
    const [binds, uses] = [new Set<string>(), new Set<string>()];
    if (!first) for (const [word] of text.matchAll(/[A-Za-z_$][\w$]*/g)) uses.add(word);
    for (const term of terms) collectNames(term, binds, uses);
    const isOpen = first?.kind === 'call' && calledName(first) === 'inside';
    const isImport = isOpen || /^(const|let|var)\s[^=]+=\s*(require|await import)\([^()]*\)[\w.]*;?$/.test(text);
    return { text, terms, binds, uses, isImport, isOpen };
  }
}

/** The names that a binding, a definition or a list of parameters introduces. */
function introducedBy(term: Term): Term[] {
  if (term.kind === 'definition') return term.parts.filter(({ field }) => field === 'name');
  const targets =
    term.kind === 'binding'
      ? term.parts.filter(({ field }) => field === 'left' || field === 'name')
      : term.type === 'as_pattern_target' || /^(parameters?|receiver)$/.test(term.field ?? '')
        ? [term]
        : [];
  const isRead = ({ kind, field, parent }: Term): boolean =>
    /^(member|index)$/.test(kind) ||
    field === 'type' ||
    (/^(value|right)$/.test(field ?? '') && parent?.type !== 'pair_pattern');
  return targets.flatMap((target) => within(target, isRead)).filter((part) => part.kind === 'name' && !isRead(part));
}

function collectNames(root: Term, binds: Set<string>, uses: Set<string>): void {
  const introduced = new Set<Term>();
  const visit = (term: Term): void => {
    if (term.kind === 'import') {
      for (const { name } of importedNames(term)) binds.add(name);
      return;
    }
    const isUpdate = /^augmented/.test(term.type) || (term.type === 'assignment_statement' && partOf(term, 'left'));
    for (const name of introducedBy(term)) {
      binds.add(name.text);
      if (!isUpdate) introduced.add(name);
    }
    if (isVariable(term) && !introduced.has(term)) uses.add(term.text);
    if (!isScope(term)) {
      term.parts.forEach(visit);
      return;
    }
    const [own, free] = [new Set<string>(), new Set<string>()];
    for (const part of term.parts) if (!introduced.has(part)) collectNames(part, own, free);
    // A class's attribute does not hide the global from which it is set.
    for (const name of free) if (!own.has(name) || term.type === 'class_definition') uses.add(name);
  };
  visit(root);
}

/** Every term that is not part of an import. */
export function sitesOf({ all }: Program): Site[] {
  return all.flatMap(({ terms, isImport }, at) =>
    isImport
      ? []
      : terms.flatMap((root) => within(root, ({ kind }) => kind === 'import').map((term) => ({ at, term }))),
  );
}

/** The expression that a statement is, or that it binds to one name. */
export function expressionOf({ terms }: Statement): Term | undefined {
  const [term] = terms;
  if (!term || terms.length > 1) return undefined;
  const binding =
    /^(lexical|variable|var)_declaration$/.test(term.type) && term.parts.length === 1 ? term.parts[0] : term;
  if (binding?.kind === 'binding')
    return partOf(binding, 'left', 'name')?.kind === 'name' && !/^(for|augmented)/.test(binding.type)
      ? partOf(binding, 'right', 'value')
      : undefined;
  return /_(statement|declaration|definition)$/.test(term.type) ? undefined : term;
}

/** What a variable was last set to before statement `before`. */
export function boundValue({ all }: Program, name: string, before = all.length): Term | undefined {
  const statement = all.slice(0, before).findLast(({ binds }) => binds.has(name));
  return statement && !statement.isImport ? expressionOf(statement) : undefined;
}
