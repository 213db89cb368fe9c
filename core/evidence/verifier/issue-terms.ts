import { collect, grams } from '../../agreement/bags';
import { isName, tokenize } from '../../agreement/code-lines';
import { hashAll } from '../../agreement/fingerprint';

/** An issue, indexed for comparison with code. */
export interface IssueTerms {
  text: string;
  tokens: ReadonlySet<string>;
  titleTokens: ReadonlySet<string>;
  /** Names that are written like code, not like prose. */
  codeNames: string[];
  words: ReadonlySet<string>;
  proposesFix: boolean;
  hasTrace: boolean;
  triples: ReadonlySet<number>;
}

// What matters comes first. The rest of a very long issue is logs.
const READ_LENGTH = 30_000;
const PROPOSAL =
  /^(@@ |diff --git )|\b(fix|solution|patch|change) (is|would|could|might|seems)\b|\b(should|could) (be|use) (replaced|changed)|\b(replacing|changing)\b/im;
const TRACE = /Traceback \(most recent|^[ \t]+at \S.*:\d+|panicked at|^goroutine \d+/m;

export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]{3,}(?![a-z])|[A-Z]?[a-z]{3,}/g) ?? []).map((word) =>
    word.toLowerCase().replace(/(ing|ed|es|s|e)$/, ''),
  );
}

export function issueTermsOf(issue: string): IssueTerms {
  const text = issue.replace(/\r\n?/g, '\n').trim().slice(0, READ_LENGTH);
  // Quotes in prose pair up by accident, so they are dropped and their content is read as tokens.
  const unquoted = text.replace(/["'`]/g, ' ');
  const tokens = tokenize(unquoted);
  const distinctTokens = new Set(tokens);
  const looksLikeCode = (token: string, index: number): boolean =>
    token.length > 2 && isName(token) && (/_|[a-z][A-Z]/.test(token) || tokens[index + 1] === '(');
  return {
    text,
    tokens: distinctTokens,
    titleTokens: new Set(tokenize(unquoted.split('\n', 1)[0] ?? '')),
    codeNames: [...new Set(tokens.filter(looksLikeCode))],
    words: new Set(collect([...distinctTokens], wordsOf)),
    proposesFix: PROPOSAL.test(text),
    hasTrace: TRACE.test(text),
    triples: new Set(grams([hashAll(tokens)], 3)),
  };
}

/** Whether the issue writes a definition's name as code, and not as a word that happens to be the same. */
export function namesCode({ text, tokens, codeNames }: IssueTerms, names: readonly string[]): boolean {
  const [name = '', owner] = names.toReversed();
  if (!tokens.has(name)) return false;
  // Every class has one of these.
  if (owner !== undefined && /^(__\w+__|constructor|new)$/.test(name) && !tokens.has(owner)) return false;
  const word = name.replaceAll('$', '\\$');
  return codeNames.includes(name) || new RegExp(`[\`.]${word}\\b|\\b${word}[\`=[]|\\b${word}\\.\\w`).test(text);
}

/** `sql/query.py` in an issue does not name `models/query.py`, and `database.py` does not name `base.py`. */
export function namesFile({ text }: IssueTerms, path: string): boolean {
  if (!text.includes(path.slice(path.lastIndexOf('/') + 1))) return false;
  return text.split(/[^\w./\\-]+/).some((word) => {
    const named = `/${word.replaceAll('\\', '/').replace(/^\.*\/+|\.+$/g, '')}`;
    return `/${path}`.endsWith(named) || named.endsWith(`/${path}`);
  });
}
