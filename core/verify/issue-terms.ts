import { isName, tokenize } from '../agreement/code-lines';
import { grams } from '../agreement/fingerprint';

/** An issue, indexed for comparison with code. */
export interface IssueTerms {
  text: string;
  tokens: ReadonlySet<string>;
  titleTokens: ReadonlySet<string>;
  /** Names that are written like code, not like prose. */
  codeNames: ReadonlySet<string>;
  words: ReadonlySet<string>;
  proposesFix: boolean;
  hasTrace: boolean;
  triples: ReadonlySet<string>;
}

// What matters comes first. The rest of a very long issue is logs.
const READ_LENGTH = 30_000;
const PROPOSAL = /^(@@ |diff --git )|\b(fix|solution|patch|change) (is|would|could|might|seems)\b|\b(should|could) (be|use) (replaced|changed)|\b(replacing|changing)\b/im;
const TRACE = /Traceback \(most recent|^\s+at \S.*:\d+|panicked at|^goroutine \d+/m;

export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]{3,}(?![a-z])|[A-Z]?[a-z]{3,}/g) ?? []).map((word) =>
    word.toLowerCase().replace(/(ing|ed|es|s|e)$/, ''),
  );
}

export function issueTermsOf(issue: string): IssueTerms {
  const text = issue.replace(/\r\n?/g, '\n').trim().slice(0, READ_LENGTH);
  // Quotes in prose pair up by accident, so they are dropped and their content is read as tokens.
  const lines = text.split('\n').map((line) => tokenize(line.replace(/["'`]/g, ' ')));
  const tokens = lines.flat();
  const looksLikeCode = (token: string, index: number): boolean =>
    isName(token) && token.length > 2 && (/_|[a-z][A-Z]/.test(token) || tokens[index + 1] === '(');
  return {
    text,
    tokens: new Set(tokens),
    titleTokens: new Set(lines[0]),
    codeNames: new Set(tokens.filter(looksLikeCode)),
    words: new Set(wordsOf(text)),
    proposesFix: PROPOSAL.test(text),
    hasTrace: TRACE.test(text),
    triples: new Set(grams(tokens, 3)),
  };
}
