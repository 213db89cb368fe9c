import { grams, setOf, sharedCount, type Bag } from '../../../agreement/bags';
import { isName } from '../../../agreement/code-lines';
import { hashAll } from '../../../agreement/fingerprint';
import { occurrences } from '../../../repo/words';
import { definitionsOf, type Definition } from '../../../repo/definitions';
import type { LineRange } from '../../../repo/syntax';
import { fieldOf, isComment, type SyntaxNode, type SyntaxTree } from '../../../repo/syntax-tree';
import type { ChangedSymbol } from '../changed-symbols';
import { isInTest } from '../impact';
import type { Hit, Rule, Subject } from '../rule';

const FEWEST_TOKENS = 12;
const SAME_FROM = 0.95;
const MOST_FUNCTIONS = 8;
const MOST_FILES = 4;

export const existingHelper: Rule = {
  name: 'existing-helper',
  criterion: 'consistency',
  severity: 'warning',
  summary: 'A new function does what one in the repository already does. In a new file it is information.',
  async check(subject) {
    const helpers = subject.symbols.filter(
      ({ file, before, after: [now] }) =>
        file.role === 'source' && !before.length && now?.callable && (!now.owner || !now.isPublic),
    );
    const hits = await Promise.all(helpers.slice(0, MOST_FUNCTIONS).map((helper) => findTwin(helper, subject)));
    return hits.filter((hit) => hit !== undefined);
  },
};

/** The tokens of a function's body, with the names that it binds itself made anonymous. */
function shapeOf({ callable }: Definition, tree: SyntaxTree): string[] {
  const leavesOf = (node: SyntaxNode): SyntaxNode[] => {
    const isDocstring = node.type === 'expression_statement' && node.children[0]?.type === 'string';
    return isComment(node) || isDocstring
      ? []
      : node.children.length && !node.type.includes('string')
        ? node.children.flatMap(leavesOf)
        : [node];
  };
  const body = fieldOf(callable, 'body');
  if (!callable || !body) return [];
  const leaves = leavesOf(callable);
  const isLocal = (leaf: SyntaxNode): boolean =>
    leaf.start < body.start ||
    (/^(left|name|pattern)$/.test(leaf.field ?? '') && /assignment|declara|for/.test(leaf.parent?.type ?? ''));
  const locals = new Set(
    leaves.filter((leaf) => leaf.type === 'identifier' && isLocal(leaf)).map((leaf) => tree.textOf(leaf)),
  );
  return leaves
    .filter(({ start }) => start >= body.start)
    .map((leaf) =>
      leaf.type === 'identifier' && leaf.field !== 'attribute' && locals.has(tree.textOf(leaf))
        ? '_'
        : tree.textOf(leaf).replaceAll("'", '"'),
    )
    .filter((token) => token !== ';');
}

function printOf(tokens: readonly string[]): Bag {
  return setOf(grams([hashAll(tokens)], 3));
}

async function findTwin(
  { file, fullName, name, after: [now] }: ChangedSymbol,
  { codebase, syntax, symbols }: Subject,
): Promise<Hit | undefined> {
  const tokens = now && file.after?.tree ? shapeOf(now, file.after.tree) : [];
  if (!now || !codebase || tokens.length < FEWEST_TOKENS) return undefined;
  const mine = printOf(tokens);
  // A twin has the same words, and the longest are the rarest.
  const [rarest = name, ...others] = [...new Set(tokens.filter((token) => token !== '_' && isName(token)))].sort(
    (a, b) => b.length - a.length,
  );
  const holders = codebase.filesWith(rarest, file.path).flatMap((holder) => {
    const isAmongOthers = (offset: number): boolean =>
      others.slice(0, 6).every((word) => holder.text.slice(Math.max(0, offset - 1500), offset + 1500).includes(word));
    const lines = occurrences(holder.text, rarest)
      .filter(isAmongOthers)
      .map((offset) => holder.lineAt(offset));
    const elsewhere = lines.filter(
      (line) =>
        !isInTest({ file: holder, line }) && !(holder.path === file.path && now.line <= line && line <= now.endLine),
    );
    return elsewhere.length ? { holder, lines: elsewhere.slice(0, 10) } : [];
  });

  for (const { holder, lines } of holders.slice(0, MOST_FILES)) {
    const { tree } = await syntax.parse(
      holder.path,
      holder,
      lines.map((line): LineRange => [line, line]),
    );
    const twin =
      tree &&
      definitionsOf(tree).find((other) => {
        const isNew = symbols.some(
          (symbol) => symbol.file.path === holder.path && symbol.fullName === other.fullName && !symbol.before.length,
        );
        if (!other.callable?.whole || isNew || (other.owner && other.owner !== now.owner)) return false;
        const theirs = printOf(shapeOf(other, tree));
        return sharedCount(mine, theirs) >= SAME_FROM * Math.max(mine.length, theirs.length);
      });
    if (twin) {
      const related = [{ file: holder.path, line: twin.line, message: `\`${twin.fullName}\`` }];
      return {
        file,
        line: now.line,
        endLine: now.endLine,
        related,
        // A new module often mirrors a sibling on purpose.
        severity: file.kind === 'add' ? 'info' : 'warning',
        message: `\`${fullName}\` repeats \`${twin.fullName}\` in ${holder.path}.`,
      };
    }
  }
  return undefined;
}
