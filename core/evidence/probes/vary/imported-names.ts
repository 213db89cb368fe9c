import { partOf, within, type Term } from './terms';

export interface ImportedName {
  /** As it is bound, or `*`. */
  name: string;
  /** Its part of the statement. */
  term: Term;
}

export function importedNames(statement: Term): ImportedName[] {
  if (statement.type === 'import_declaration')
    return within(statement)
      .filter(({ type }) => type === 'import_spec')
      .map((term) => {
        const alias = partOf(term, 'name')?.text;
        return { name: alias === '.' ? '*' : (alias ?? goPackageName(term.text.slice(1, -1))), term };
      });
  const isLeaf = ({ type }: Term): boolean =>
    /^(dotted_name|(aliased|wildcard|relative)_import|import_specifier|identifier)$/.test(type);
  return within(statement, isLeaf)
    .filter((term) => isLeaf(term) && term.field !== 'module_name')
    .map((term) => ({ name: (partOf(term, 'alias') ?? term).text.replace(/^type |\..*/g, ''), term }));
}

/** By convention. Only the package's own files can tell for certain. */
function goPackageName(path: string): string {
  return path.replace(/[/.]v\d+$/, '').replace(/^.*\/(go-)?|[-.]go$/g, '');
}

/** An import, or a `require` that is taken apart, with only the wanted names. As it was, if that cannot be written. */
export function withOnly(text: string, [statement, ...more]: readonly Term[], wanted: ReadonlySet<string>): string {
  if (!statement || more.length > 0) return text;
  const names =
    statement.kind === 'import'
      ? importedNames(statement)
      : (within(statement).find(({ type }) => type === 'object_pattern')?.parts ?? []).map((term) => ({
          name: (partOf(term, 'value') ?? term).text,
          term,
        }));
  const kept = names.filter(({ name }) => name === '*' || wanted.has(name)).map(({ term }) => term.text);
  const [first, last] = [names[0]?.term, names.at(-1)?.term];
  if (!first || !last || first.parent !== last.parent || kept.length === 0 || kept.length === names.length) return text;
  if (statement.type === 'import_declaration')
    return kept.length === 1 ? `import ${kept.join('')}` : `import (\n\t${kept.join('\n\t')}\n)`;
  const [head, tail] = [text.slice(0, first.start), text.slice(last.end)];
  return statement.type === 'import_from_statement'
    ? `${head.replace(/\s+import\b[^]*/, '')} import ${kept.join(', ')}`
    : head.replace(/\{\s+$/, '{ ') + kept.join(', ') + tail.replace(/^,?\s+\}/, ' }');
}
