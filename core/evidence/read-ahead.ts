import { grammarOf } from '../repo/grammars';
import type { SourceCache } from '../repo/source-files';
import type { SyntaxReader } from '../repo/syntax';
import { LinedText } from '../repo/syntax-tree';
import type { Candidate } from './examine';

/** Starts what a ranking with a repository is sure to wait for: the index, and the grammar of the first patch. */
export function readAhead([first]: readonly Candidate[], syntax: SyntaxReader, sources: SourceCache): void {
  const origin = first?.bases[0]?.origin;
  if (!origin || typeof first.patch !== 'string') return;
  if (origin.commit) void sources.read(origin.root, origin.commit);
  const path = first.patch.match(/(?<=^\+\+\+ )\S+/gm)?.find(grammarOf);
  if (path) void syntax.parse(path, new LinedText(''), []);
}
