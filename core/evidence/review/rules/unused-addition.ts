import { hasWord, occurrences } from '../../../repo/words';
import { importsOf } from '../../../repo/imports';
import { decoratorsOf } from '../../../repo/signatures';
import { ancestorOf, fieldOf, type SyntaxTree } from '../../../repo/syntax-tree';
import { isCallable } from '../../../repo/definitions';
import { addedLineNumbers, oldTextOf, soundTree, type ReviewedFile } from '../reviewed-file';
import type { Hit, Rule, Subject } from '../rule';
import { dropStatement } from '../safe-fixes';

// Each new variable costs a search of its function.
const MOST_LINES = 3000;

export const unusedAddition: Rule = {
  name: 'unused-addition',
  criterion: 'minimality',
  severity: 'warning',
  summary: 'A new import, local variable or private function is never used.',
  check: (subject) => [
    ...subject.code.flatMap((file) => {
      const tree = soundTree(file);
      return tree ? [...unusedImports(file, tree), ...(file.role === 'source' ? unusedLocals(file, tree) : [])] : [];
    }),
    ...unusedFunctions(subject),
  ],
};

function unusedImports(file: ReviewedFile, { source }: SyntaxTree): Hit[] {
  if (
    /__init__\.py$|\.pyi$|(compat|conftest)\.py$/.test(file.path) ||
    !file.added.some(({ code }) => /\b(import|require)\b|^\s*[\w$]+,?\s*$/.test(code))
  )
    return [];
  const imports = [
    ...importsOf(file.path, source.text),
    ...[...source.text.matchAll(/^import (?:static )?[\w.]+\.(\w+);/gm)].map((match) => ({
      local: match[1] ?? '',
      from: '',
      start: match.index,
      end: match.index + match[0].length,
    })),
  ];
  return imports.flatMap(({ local, from, start, end }) => {
    const name = local.split('.')[0] ?? '';
    const statement = source.text.slice(start, end);
    const line = file.added.find(
      ({ number, code }) => source.lineAt(start) <= number && number <= source.lineAt(end - 1) && hasWord(code, name),
    );
    const isForItsEffect =
      from === '__future__' || /^(\*|React|_.*)$/.test(name) || /^(export|module)/.test(statement) || line?.comment;
    if (!line || isForItsEffect || hasWord(file.removed.map(({ text }) => text).join('\n'), name)) return [];
    if (occurrences(source.text, name).some((offset) => offset < start || offset >= end)) return [];
    const isAlone = imports.filter((other) => other.start === start).length === 1;
    return {
      file,
      line: line.number,
      message: `\`${name}\` is imported and never used.`,
      fix: isAlone ? dropStatement(file, source.lineAt(end - statement.trimStart().length)) : undefined,
    };
  });
}

function unusedLocals(file: ReviewedFile, tree: SyntaxTree): Hit[] {
  const added = addedLineNumbers(file);
  if (added.size > MOST_LINES) return [];
  return tree.nodes.flatMap((node) => {
    if (
      !node.whole ||
      !/^(assignment|variable_declarator|let_declaration|short_var_declaration|init_declarator)$/.test(node.type) ||
      !added.has(tree.lineOf(node))
    )
      return [];
    const left =
      fieldOf(node, 'left') ?? fieldOf(node, 'name') ?? fieldOf(node, 'pattern') ?? fieldOf(node, 'declarator');
    const target = left?.type === 'expression_list' ? left.children[0] : left;
    // A C++ object may exist only for its destructor.
    if (node.type === 'init_declarator' && fieldOf(node.parent, 'type')?.type !== 'primitive_type') return [];
    const scope = ancestorOf(node, (outer) => isCallable(outer) || /^class/.test(outer.type));
    const name = tree.textOf(target);
    if (target?.type !== 'identifier' || !scope || !isCallable(scope) || name.startsWith('_')) return [];
    const outermost = ancestorOf(scope, isCallable) ? tree.root : scope;
    const isUnused =
      occurrences(tree.textOf(outermost), name, 2).length === 1 &&
      !/\blocals\(\)/.test(tree.textOf(scope)) &&
      !hasWord(file.removed.map(({ text }) => text).join('\n'), name);
    return isUnused ? { file, line: tree.lineOf(node), message: `\`${name}\` is assigned and never used.` } : [];
  });
}

function unusedFunctions({ symbols, codebase }: Subject): Hit[] {
  return symbols.flatMap(({ file, name, fullName, before, after: [definition] }) => {
    const tree = file.after?.tree;
    if (
      !codebase ||
      !tree ||
      !definition?.callable ||
      definition.isPublic ||
      before.length > 0 ||
      file.role !== 'source' ||
      hasWord(oldTextOf(file), name)
    )
      return [];
    const above = tree.source.line(definition.line - 1) + tree.source.line(definition.line);
    const isCalledByOthers =
      /^(main|init|readObject|writeObject|readResolve)$/.test(name) ||
      /^\s*(@|#\[)/.test(above) ||
      decoratorsOf(definition, tree).includes('@');
    const isUsed = occurrences(tree.source.text, name, 2).length > 1 || codebase.filesWith(name, file.path).length > 1;
    // Methods are often found by a name that is put together at run time.
    const severity =
      definition.owner &&
      /^(python|ruby|php)$/.test(file.language ?? '') &&
      /^_[a-z]+_[A-Za-z]/.test(name) &&
      hasPrefixFamily(name, oldTextOf(file))
        ? 'info'
        : 'warning';
    return isUsed || isCalledByOthers
      ? []
      : {
          file,
          line: definition.line,
          endLine: definition.endLine,
          message: `\`${fullName}\` is added and never used.`,
          severity,
        };
  });
}

function hasPrefixFamily(name: string, text: string): boolean {
  return text.includes(`def ${name.slice(0, name.indexOf('_', 1) + 1)}`);
}
