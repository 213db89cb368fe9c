import type { Node } from '@babel/types';
import type { Imported } from '../runner/protocol';
import { codeOf, namesBound, tryParse } from '../syntax';

/** How a file offers one of its names, if it does. */
export function exportOf(file: string, text: string, local: string): Imported | undefined {
  const offered = (imported: string, isCommonJs: boolean): Imported => ({ file, imported, local, isCommonJs });
  const isIt = (node: Node): boolean =>
    node.type === 'Identifier' ? node.name === local : 'id' in node && namesBound(node.id).includes(local);
  let asDefault: Imported | undefined;
  for (const node of tryParse(text)?.program.body ?? []) {
    if (node.type === 'ExportDefaultDeclaration' && isIt(node.declaration)) asDefault = offered('default', false);
    if (node.type === 'TSExportAssignment' && isIt(node.expression)) return offered('*', true);
    if (node.type === 'ExportNamedDeclaration') {
      if (namesBound(node).includes(local)) return offered(local, false);
      const one = node.specifiers.find((it) => isIt(it.exported) || (it.type === 'ExportSpecifier' && isIt(it.local)));
      if (one?.exported.type === 'Identifier') return offered(one.exported.name, false);
    }
    let assigned = node.type === 'ExpressionStatement' ? node.expression : undefined;
    while (assigned?.type === 'AssignmentExpression') {
      const [target, value] = [codeOf(text, assigned.left), assigned.right];
      const member = /^(?:module\.)?exports\.([\w$]+)$/.exec(target)?.[1];
      if (member && (member === local || isIt(value))) return offered(member, true);
      if (target === 'module.exports' && isIt(value)) return offered('*', true);
      for (const one of target === 'module.exports' && value.type === 'ObjectExpression' ? value.properties : []) {
        if (one.type === 'SpreadElement' || one.key.type !== 'Identifier') continue;
        if (isIt(one.key) || (one.type === 'ObjectProperty' && isIt(one.value))) return offered(one.key.name, true);
      }
      assigned = value;
    }
  }
  return asDefault;
}

/** As a probe at the top of the checkout spells it. */
export function specifierOf(file: string): string {
  return `./${file.replace(/\.[jt]sx?$/, '')}`;
}

export function importLine({ file, imported, local, isCommonJs }: Imported, specifier = specifierOf(file)): string {
  const from = /['\\\n]/.test(specifier) ? JSON.stringify(specifier) : `'${specifier}'`;
  const renamed = (word: string): string => `{ ${imported === local ? local : `${imported}${word}${local}`} }`;
  if (isCommonJs)
    return `const ${imported === '*' || imported === 'default' ? local : renamed(': ')} = require(${from});`;
  return `import ${imported === '*' ? `* as ${local}` : imported === 'default' ? local : renamed(' as ')} from ${from};`;
}
