import type { Definition } from '../../../repo/definitions';
import { decoratorsOf, signatureText } from '../../../repo/signatures';
import type { SyntaxNode, SyntaxTree } from '../../../repo/syntax-tree';
import type { Hit, Rule } from '../rule';

export const duplicateDefinition: Rule = {
  name: 'duplicate-definition',
  criterion: 'precision',
  severity: 'warning',
  summary: 'A function or class is defined a second time in the same scope.',
  check: ({ symbols }) =>
    symbols.flatMap(({ file, fullName, name, before, after }): Hit[] => {
      const tree = file.after?.tree;
      if (!tree || after.length < 2 || after.length <= before.length || /^(_|init)$/.test(name)) return [];
      const plain = after.filter((definition) => !mayRepeat(definition, tree));
      for (const [index, second] of plain.entries()) {
        const first = plain
          .slice(0, index)
          .find((other) => scopeOf(other) === scopeOf(second) && keyOf(other, tree) === keyOf(second, tree));
        if (!first) continue;
        const [added, other] = file.added.some(({ number }) => number === second.line)
          ? [second, first]
          : [first, second];
        const related = [{ file: file.path, line: other.line, message: 'The other definition' }];
        return [{ file, line: added.line, message: `\`${fullName}\` is defined twice in the same scope.`, related }];
      }
      return [];
    }),
};

function scopeOf({ node }: Definition): SyntaxNode | undefined {
  let scope = node.parent;
  while (scope && /^(decorated_definition|export_statement|\w+_declaration)$/.test(scope.type)) scope = scope.parent;
  return scope;
}

/** Overloads, accessors, declarations that merge, and variants for different builds. */
function mayRepeat(definition: Definition, tree: SyntaxTree): boolean {
  const { kind, node, line } = definition;
  const above =
    tree.source.text
      .slice(tree.source.startOf(line - 4), tree.source.startOf(line))
      .split(/\n\s*\n|\}\n/)
      .at(-1) ?? '';
  return (
    kind === 'variable' ||
    /^(interface_declaration|type_alias_declaration|class)$/.test(node.type) ||
    /overload|\.(setter|getter|deleter|register)|dispatch/.test(decoratorsOf(definition, tree)) ||
    /#\[cfg/.test(above) ||
    /\bpartial\b/.test(tree.source.line(line)) ||
    node.parent?.type === 'template_declaration'
  );
}

function keyOf(definition: Definition, tree: SyntaxTree): string {
  const head = tree.source.line(tree.lineOf(definition.node));
  const overloads = /^(java|c-sharp|cpp)$/.test(tree.grammar);
  return [
    definition.node.type,
    head.match(/\b(get|set|static)\b(?= )|\) *const\b/g),
    overloads && signatureText(definition, tree),
  ].join();
}
