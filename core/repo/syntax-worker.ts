import { Language, Parser } from '@vscode/tree-sitter-wasm';
import { assetPath } from '../support/assets';
import { serve } from '../support/thread';
import type { Grammar } from './grammars';
import type { SyntaxReply, SyntaxRequest } from './syntax';
import { RecentTrees } from './syntax-reuse';
import { firstErrorOffset, toPlainTree } from './syntax-outline';
import type { PlainNode } from './syntax-tree';

const ready = Parser.init({ locateFile: () => assetPath('dist', 'grammars', 'tree-sitter.wasm') });
const parsers = new Map<Grammar, Promise<Parser>>();
const recent = new RecentTrees();

async function createParser(grammar: Grammar): Promise<Parser> {
  await ready;
  const language = await Language.load(assetPath('dist', 'grammars', `tree-sitter-${grammar}.wasm`));
  return new Parser().setLanguage(language);
}

serve(async ({ grammar, path, text, focus }: SyntaxRequest): Promise<SyntaxReply> => {
  const loading = parsers.get(grammar) ?? createParser(grammar);
  parsers.set(grammar, loading);
  const { tree, outlines } = recent.parse(await loading, path, text);
  const cursor = tree.walk();
  const known = tree.rootNode.hasError ? new Map<string, PlainNode>() : outlines;
  const root = toPlainTree(cursor, focus, text, known);
  cursor.delete();
  return { root, errorOffset: firstErrorOffset(tree.rootNode) };
});
