import { parentPort } from 'node:worker_threads';
import { Language, Parser, type Point, type Tree } from '@vscode/tree-sitter-wasm';
import { assetPath } from '../support/assets';
import { messageOf } from '../support/errors';
import type { Grammar } from './grammars';
import type { SyntaxReply, SyntaxRequest } from './syntax';
import { firstErrorOffset, toPlainTree } from './syntax-outline';
import { LinedText } from './syntax-tree';

const LONGEST_PARSE_MS = 5000;
const MOST_TREES_KEPT = 24;

const ready = Parser.init({ locateFile: () => assetPath('dist', 'grammars', 'tree-sitter.wasm') });
const parsers = new Map<Grammar, Promise<Parser>>();
/** The latest sound tree of each path. Rivals edit the same files, so each is a small edit of the one before. */
const latest = new Map<string, { text: string; tree: Tree }>();

async function createParser(grammar: Grammar): Promise<Parser> {
  await ready;
  const language = await Language.load(assetPath('dist', 'grammars', `tree-sitter-${grammar}.wasm`));
  return new Parser().setLanguage(language);
}

function parse(parser: Parser, text: string, similar?: Tree): Tree {
  const deadline = Date.now() + LONGEST_PARSE_MS;
  parser.reset();
  const tree = parser.parse(text, similar, { progressCallback: () => Date.now() > deadline });
  if (!tree) throw new Error('parsing took too long');
  return tree;
}

function markEdit(tree: Tree, before: string, after: string): void {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before.charCodeAt(head) === after.charCodeAt(head)) head++;
  while (
    tail < shortest - head &&
    before.charCodeAt(before.length - 1 - tail) === after.charCodeAt(after.length - 1 - tail)
  )
    tail++;
  const pointAt = (text: LinedText, offset: number): Point => {
    const line = text.lineAt(offset);
    return { row: line - 1, column: offset - text.startOf(line) };
  };
  const [oldText, newText] = [new LinedText(before), new LinedText(after)];
  tree.edit({
    startIndex: head,
    oldEndIndex: before.length - tail,
    newEndIndex: after.length - tail,
    startPosition: pointAt(oldText, head),
    oldEndPosition: pointAt(oldText, before.length - tail),
    newEndPosition: pointAt(newText, after.length - tail),
  });
}

function treeOf(parser: Parser, path: string, text: string): Tree {
  const known = latest.get(path);
  latest.delete(path);
  if (known?.text === text) return known.tree;
  if (!known) return parse(parser, text);
  try {
    markEdit(known.tree, known.text, text);
    const tree = parse(parser, text, known.tree);
    if (!tree.rootNode.hasError) return tree;
    // Recovery from an error depends on what was reused, and results must not depend on what came before.
    tree.delete();
    return parse(parser, text);
  } finally {
    known.tree.delete();
  }
}

async function answer({ id, grammar, path, text, focus }: SyntaxRequest): Promise<SyntaxReply> {
  try {
    const loading = parsers.get(grammar) ?? createParser(grammar);
    parsers.set(grammar, loading);
    const tree = treeOf(await loading, path, text);
    latest.set(path, { text, tree });
    for (const [oldest, kept] of [...latest].slice(0, -MOST_TREES_KEPT)) {
      kept.tree.delete();
      latest.delete(oldest);
    }
    const cursor = tree.walk();
    const root = toPlainTree(cursor, focus);
    cursor.delete();
    return { id, root, errorOffset: firstErrorOffset(tree.rootNode) };
  } catch (error) {
    return { id, failure: messageOf(error) };
  }
}

parentPort?.on('message', (request: SyntaxRequest) => {
  void answer(request).then((reply) => parentPort?.postMessage(reply));
});
