import { isCallable } from '../../repo/definitions';
import { ancestorOf, type SyntaxNode, type SyntaxTree } from '../../repo/syntax-tree';

const PATTERN = /pattern(_list)?$|^(parenthesized_expression|tuple|list)$/;
const BINDING_PARENT =
  /^(parameters|lambda_parameters|formal_parameters|typed_parameter|as_pattern_target|global_statement|nonlocal_statement|import_clause|namespace_import|import_require_clause|import_alias|index_signature)$/;
const BINDING_FIELD = /^(name|left|pattern|parameter|alias)$/;
const NAMES_WITHOUT_BINDING =
  /^(keyword_argument|binary_\w+|boolean_operator|comparison_operator|assignment_expression|augmented_assignment_expression|jsx_\w+|export_specifier|type_predicate|tuple_parameter)$/;

function isScope(node: SyntaxNode): boolean {
  return isCallable(node) || node.type === 'class_definition';
}

function isBinding(node: SyntaxNode): boolean {
  if (
    ancestorOf(node, ({ type }) =>
      /^(import_statement|import_from_statement|future_import_statement|case_pattern)$/.test(type),
    )
  ) {
    return !(
      node.parent?.field === 'module_name' ||
      (node.field === 'name' && node.parent?.children.some(({ field }) => field === 'alias'))
    );
  }
  let top = node;
  while (top.parent && PATTERN.test(top.parent.type) && top.parent.type !== 'as_pattern' && top.field !== 'right')
    top = top.parent;
  const parent = top.parent?.type ?? '';
  if (parent === 'type' && top.parent?.parent?.parent?.field === 'type_parameters') return true;
  return (
    BINDING_PARENT.test(parent) ||
    (BINDING_FIELD.test(top.field ?? '') && !NAMES_WITHOUT_BINDING.test(parent) && parent !== 'assignment_pattern') ||
    (parent === 'assignment_pattern' && top.field === 'left')
  );
}

function isUse(node: SyntaxNode, text: string): boolean {
  const parent = node.parent?.type ?? '';
  if (parent.startsWith('jsx_') && parent !== 'jsx_expression') return /^[A-Z]/.test(text);
  const isLabel =
    node.field === 'attribute' || node.field === 'alias' || (parent === 'keyword_argument' && node.field === 'name');
  const isElsewhere = ancestorOf(
    node,
    (outer) =>
      /^(import|future_import|namespace_export|nested_|type_predicate)/.test(outer.type) ||
      (outer.type === 'export_statement' && outer.children.some(({ field }) => field === 'source')),
  );
  return !isLabel && !isElsewhere;
}

/** Which names are bound where, in Python, JavaScript and TypeScript. Blocks are not scopes here, which errs toward "bound". */
export class Scopes {
  private readonly bindings = new Map<SyntaxNode | undefined, Set<string>>();
  /** The names that are read in the tree's focus. */
  readonly uses: { name: string; node: SyntaxNode }[] = [];

  constructor(tree: SyntaxTree) {
    for (const node of tree.nodes) {
      if (
        !/^(identifier|shorthand_property_identifier(_pattern)?)$/.test(node.type) &&
        !(node.type === 'type_identifier' && node.field === 'name')
      )
        continue;
      const name = tree.textOf(node);
      if (isBinding(node)) {
        const owner = node.field === 'name' && node.parent && isScope(node.parent) ? node.parent : node;
        const scope = ancestorOf(owner, isScope);
        this.bindings.set(scope, (this.bindings.get(scope) ?? new Set()).add(name));
      } else if (node.whole && node.type !== 'type_identifier' && isUse(node, name)) {
        this.uses.push({ name, node });
      }
    }
  }

  get topLevel(): ReadonlySet<string> {
    return this.bindings.get(undefined) ?? new Set();
  }

  isBound(name: string, at: SyntaxNode): boolean {
    // A method's body cannot see the names of its class, but its defaults and decorators can.
    let seesClass = true;
    for (let node = at; node.parent; node = node.parent) {
      const scope = node.parent;
      if (!isScope(scope)) continue;
      if (this.bindings.get(scope)?.has(name) && (seesClass || isCallable(scope))) return true;
      if (isCallable(scope) && node.field === 'body') seesClass = false;
    }
    return this.topLevel.has(name);
  }
}
