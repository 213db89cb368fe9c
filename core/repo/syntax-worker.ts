import { parentPort } from 'node:worker_threads';
import { Language, Parser } from '@vscode/tree-sitter-wasm';
import { assetPath } from '../support/assets';
import { messageOf } from '../support/errors';
import type { Grammar } from './grammars';
import type { SyntaxReply, SyntaxRequest } from './syntax';
import { firstErrorLine } from './syntax-errors';

const LONGEST_PARSE_MS = 5000;

const ready = Parser.init({ locateFile: () => assetPath('dist', 'grammars', 'tree-sitter.wasm') });
const parsers = new Map<Grammar, Promise<Parser>>();

async function createParser(grammar: Grammar): Promise<Parser> {
  await ready;
  const language = await Language.load(assetPath('dist', 'grammars', `tree-sitter-${grammar}.wasm`));
  return new Parser().setLanguage(language);
}

function errorLineIn(text: string, parser: Parser, grammar: Grammar): number | undefined {
  const deadline = Date.now() + LONGEST_PARSE_MS;
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => Date.now() > deadline });
  if (!tree) throw new Error('parsing took too long');
  try {
    return firstErrorLine(tree.rootNode, grammar);
  } finally {
    tree.delete();
  }
}

async function answer({ id, grammar, before, after }: SyntaxRequest): Promise<SyntaxReply> {
  try {
    const loading = parsers.get(grammar) ?? createParser(grammar);
    parsers.set(grammar, loading);
    const parser = await loading;
    const line = errorLineIn(after, parser, grammar);
    return { id, brokenAt: line && errorLineIn(before, parser, grammar) === undefined ? line : undefined };
  } catch (error) {
    return { id, failure: messageOf(error) };
  }
}

parentPort?.on('message', (request: SyntaxRequest) => {
  void answer(request).then((reply) => parentPort?.postMessage(reply));
});
