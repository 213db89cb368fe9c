import type { Node, TreeCursor } from '@vscode/tree-sitter-wasm';
import { CLASS_TYPES, FUNCTION_TYPES } from './grammars';
import type { PlainNode } from './syntax-tree';

export type OffsetRange = [start: number, end: number];

/** The outlines of a file's definitions and statements, by their kind and text. */
export type Outlines = Map<string, PlainNode>;

/** Nodes that hold many definitions. Touching one does not make all of them interesting. */
const CONTAINER =
  /^(module|program|source_file|translation_unit|compilation_unit|block|body_statement|export_statement|impl_item|mod_item|internal_module|linkage_specification|preproc_if\w*|\w*namespace_de\w+|\w*declaration_list|(class|interface|enum)_body)$/;
const OPAQUE_FIELDS = new Set([
  'right',
  'value',
  'arguments',
  'parameters',
  'condition',
  'return_type',
  'superclasses',
]);
const OPAQUE_TYPES = /string|comment|decorator|attribute_item|^call|macro_/;
// Deeper trees cannot be sent between threads.
const DEEPEST = 400;

/**
 * Copies the tree under the cursor: all of it around `focus`, and only the names of definitions elsewhere.
 * Each step across the WebAssembly boundary costs, and a patch concerns little of a large file.
 */
export function toPlainTree(
  cursor: TreeCursor,
  focus: readonly OffsetRange[],
  text: string,
  known: Outlines,
): PlainNode {
  const visit = (parent: PlainNode | undefined, depth: number, isRemembered: boolean): PlainNode => {
    const { nodeType: type, startIndex: start, endIndex: end } = cursor;
    const field = cursor.currentFieldName ?? undefined;
    const inFocus = parent?.whole === true || focus.some(([from, to]) => start <= to && from <= end);
    const holdsDefinitions = CONTAINER.test(type) || CLASS_TYPES.has(type) || type === 'decorated_definition';
    const whole = parent?.whole === true || start === end || (inFocus && !holdsDefinitions);
    const node: PlainNode = { type, field, named: true, start, end, children: [], whole };
    const isBody = field === 'body' && FUNCTION_TYPES.has(parent?.type ?? '');
    const isOpaque = !inFocus && (isBody || OPAQUE_FIELDS.has(field ?? '') || OPAQUE_TYPES.test(type));
    if (isOpaque || depth >= DEEPEST) return node;

    const key = inFocus || isRemembered || holdsDefinitions ? undefined : `${type} ${text.slice(start, end)}`;
    const twin = key === undefined ? undefined : known.get(key);
    if (twin) return { ...moved(twin, start - twin.start), field };
    if (key !== undefined) known.set(key, node);
    if (cursor.gotoFirstChild()) {
      do {
        const named = cursor.nodeIsNamed;
        if (named || whole)
          node.children.push(Object.assign(visit(node, depth + 1, isRemembered || key !== undefined), { named }));
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    return node;
  };
  return visit(undefined, 0, false);
}

function moved(node: PlainNode, by: number): PlainNode {
  if (by === 0) return node;
  return {
    ...node,
    start: node.start + by,
    end: node.end + by,
    children: node.children.map((child) => moved(child, by)),
  };
}

export function firstErrorOffset(root: Node): number | undefined {
  if (!root.hasError) return undefined;
  for (let node = root; ;) {
    const child = node.children.find((candidate) => candidate?.hasError);
    if (!child) return node.startIndex;
    node = child;
  }
}
