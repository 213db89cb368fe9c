import { surplus } from '../../../agreement/bags';
import { definedName } from '../../../agreement/scopes';
import type { Codebase } from '../../../repo/codebase';
import { hasWord } from '../../../repo/words';
import { definitionsOf } from '../../../repo/definitions';
import { importsOf, isScript, namesIn } from '../../../repo/imports';
import { defaultExportIn, isConstructor, isDefined, usesOf, type SymbolName, type Use } from '../../../repo/references';
import { plural } from '../../../support/text';
import { isInTest } from '../impact';
import { oldTextOf, type ReviewedFile } from '../reviewed-file';
import { hitAt, type Hit, type Rule, type Subject } from '../rule';
import { Scopes } from '../scopes';

interface Lost extends SymbolName {
  file: ReviewedFile;
  line: number;
  isPublic: boolean;
}

const MOST_SEARCHED = 40;

export const removedExport: Rule = {
  name: 'removed-export',
  criterion: 'side-effects',
  severity: 'error',
  summary:
    'A definition or export is removed, renamed or moved while other code still uses it. It is a warning if only tests do, or if the use is matched by name. If none does, it is information.',
  check(subject) {
    const { source, codebase } = subject;
    const lost = [...lostDefinitions(subject), ...source.flatMap(lostExports)];
    return [
      ...source.filter((file) => !file.before?.tree).flatMap((file) => inText(file, source)),
      ...lost
        .filter(
          (one, index) =>
            lost.findIndex(
              (other) => other.file === one.file && other.name === one.name && other.owner === one.owner,
            ) === index,
        )
        .flatMap((one, index) => report(one, index < MOST_SEARCHED ? codebase : undefined)),
    ];
  },
};

function inText(file: ReviewedFile, all: readonly ReviewedFile[]): Hit[] {
  const namesOn = (lines: ReviewedFile['added']): string[] => lines.flatMap(({ code }) => definedName(code) ?? []);
  const removed = namesOn(file.removed).filter((name) => !name.startsWith('_'));
  return (removed.length ? surplus(removed, namesOn(all.flatMap(({ added }) => added))) : []).flatMap((name) => {
    const line = file.removed.find(({ code }) => definedName(code) === name);
    return line
      ? hitAt({ file, line }, `\`${name}\` is removed or renamed. Its users were not checked.`, { severity: 'info' })
      : [];
  });
}

function lostDefinitions({ symbols, source }: Subject): Lost[] {
  const gone = symbols.flatMap(({ file, name, owner, line, before: [old], after }): Lost[] => {
    if (!old || after.length > 0 || file.role !== 'source' || isConstructor({ name, owner })) return [];
    // Macros that the grammar cannot read pass for definitions.
    if (file.before?.tree?.errorLine !== undefined) return [];
    const goesWithItsClass = symbols.some(
      (other) => other.file === file && other.fullName === owner && other.after.length === 0,
    );
    const tree = file.after?.tree;
    const isStillThere =
      !owner &&
      tree &&
      (file.language === 'python' || isScript(file.path)) &&
      (new Scopes(tree).topLevel.has(name) || exportedNames(file.path, tree.source.text).includes(name));
    return goesWithItsClass || isStillThere
      ? []
      : [{ file, path: file.oldPath, name, owner, line, isPublic: old.isPublic }];
  });
  // A file that moves takes all its names along, and imports of the old path break.
  const moved = source.flatMap((file) =>
    file.kind === 'rename' && file.before?.tree && (file.language === 'python' || isScript(file.path))
      ? definitionsOf(file.before.tree)
          .filter(({ owner, isPublic }) => !owner && isPublic)
          .map(({ name }): Lost => ({ file, path: file.oldPath, name, line: 1, isPublic: false }))
      : [],
  );
  return [...gone, ...moved];
}

function exportedNames(path: string, text: string): string[] {
  if (path.endsWith('__init__.py'))
    return importsOf(path, text).flatMap(({ local, from }) => (from.startsWith('.') && local !== '*' ? local : []));
  if (!isScript(path)) return [];
  const declared = [
    ...text.matchAll(
      /^export\s+(?:(?:declare|abstract|async|const)\s+)*(?:function\*?|class|const|let|var|interface|type|enum)\s+([\w$]+)/gm,
    ),
  ];
  const lists = [...text.matchAll(/^(?:export(?: type)?|module\.exports\s*=)\s*(\{[^{}]*\})/gm)];
  return [
    ...declared.map(([, name = '']) => name),
    ...lists.flatMap(([whole, list = '']) =>
      namesIn(list).map((names) => (whole.startsWith('export') ? names.at(-1) : names[0]) ?? ''),
    ),
  ].filter((name) => /^[\w$]+$/.test(name));
}

/** Names that a module stops offering though it may still define or import them. */
function lostExports(file: ReviewedFile): Lost[] {
  const [before, after] = [file.before?.source.text, file.after?.source.text];
  if (
    before === undefined ||
    after === undefined ||
    /^export \*|import \*$|module\.exports\s*=\s*(?!\{[^{}]*\})\S/m.test(after)
  )
    return [];
  return surplus([...new Set(exportedNames(file.path, before))], exportedNames(file.path, after))
    .filter((name) => file.language !== 'python' || !hasWord(after, name))
    .map((name) => ({
      file,
      path: file.path,
      name,
      isPublic: true,
      line: file.removed.find(({ code }) => hasWord(code, name))?.number ?? 1,
    }));
}

function report(lost: Lost, codebase: Codebase | undefined): Hit[] {
  const { file, line, name, owner, isPublic } = lost;
  const fullName = owner ? `${owner}.${name}` : name;
  const users = codebase ? remainingUses(lost, codebase) : [];
  const evidence = file.removed.find(({ code }) => hasWord(code, name))?.text ?? `${file.oldPath}: ${fullName}`;
  if (users.length === 0) {
    const outcome = codebase ? 'Nothing in the repository was found to use it.' : 'Its users were not checked.';
    return isPublic
      ? [{ file, line, evidence, severity: 'info', message: `\`${fullName}\` is removed or renamed. ${outcome}` }]
      : [];
  }
  const related = users.slice(0, 50).map((use) => ({
    file: use.file.path,
    line: use.line,
    message: `Still ${use.kind === 'import' ? 'imports' : 'uses'} \`${use.name}\``,
  }));
  // Only an import is sure to mean this very definition.
  const severity = users.some((use) => use.kind === 'import' && !isInTest(use)) ? 'error' : 'warning';
  return [
    {
      file,
      line,
      evidence,
      severity,
      related,
      message: `\`${fullName}\` is gone from ${file.oldPath}, but is still used in ${plural(users.length, 'place')}.`,
    },
  ];
}

function remainingUses(lost: Lost, codebase: Codebase): Use[] {
  const followsImports = !lost.owner && (lost.file.language === 'python' || isScript(lost.path));
  // Where uses go by name, another definition of it may be inherited, or be the same one moved.
  if (!followsImports && isDefined(lost, codebase)) return [];
  const { path, after } = lost.file;
  const hasSuccessor = isScript(path) && path === lost.path && defaultExportIn(after?.source.text ?? '') !== undefined;
  return usesOf({ ...lost, hasSuccessor }, codebase, oldTextOf(lost.file)).filter(
    ({ certain, file, kind }) => certain && (followsImports ? file.path !== lost.path : kind !== 'mention'),
  );
}
