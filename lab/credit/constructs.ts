import { isName, isString } from '../../core/agreement/code-lines';

// What a token does, whatever a language calls it.
const SPELLINGS = {
  branch: 'if elif elsif unless switch match case when ?',
  otherwise: 'else default',
  loop: 'for while loop do',
  exit: 'return yield break continue',
  raise: 'raise throw panic assert Err',
  handle: 'try except catch finally rescue recover',
  nothing: 'None null nil undefined nullptr NULL',
  truth: 'True False true false',
  equality: '== != === !== is equals',
  order: '< > <= >=',
  logic: 'and or && || ??',
  negation: 'not !',
  assignment: '= := += -= *= |= &=',
  arithmetic: '+ - * / %',
  member: '. :: ?.',
  index: '[',
  separator: ',',
  definition: 'def fn func function class struct enum interface trait',
  import: 'import use require include using',
  typeTest: 'isinstance instanceof typeof issubclass hasattr getattr',
  receiver: 'self this super',
};

export const CONSTRUCTS = [...Object.keys(SPELLINGS), 'call', 'name', 'string', 'number'];

const BY_SPELLING = new Map(
  Object.values(SPELLINGS).flatMap((spellings, index) => spellings.split(' ').map((token) => [token, index] as const)),
);
const CALL = CONSTRUCTS.indexOf('call');
const NAME = CONSTRUCTS.indexOf('name');
const STRING = CONSTRUCTS.indexOf('string');
const NUMBER = CONSTRUCTS.indexOf('number');

/** How often each of `CONSTRUCTS` occurs. */
export function countConstructs(tokens: readonly string[]): number[] {
  const counts = CONSTRUCTS.map(() => 0);
  tokens.forEach((token, at) => {
    const construct = BY_SPELLING.get(token) ?? kindOf(token, tokens[at + 1]);
    if (construct !== undefined) counts[construct] = (counts[construct] ?? 0) + 1;
  });
  return counts;
}

function kindOf(token: string, next: string | undefined): number | undefined {
  if (isName(token)) return next === '(' ? CALL : NAME;
  if (isString(token)) return STRING;
  return /^\d/.test(token) ? NUMBER : undefined;
}
