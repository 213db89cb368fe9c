import type { FunctionSignals } from '../features';
import { KIND, termOfName, wordTermsOf } from '../index/terms';
import type { CodeSymbol } from '../symbols';
import type { Context, FileEvidence } from './files';

const BRANCH = /^\s*(?:\} )?(?:if|elif|else|for|while|case|match|except|catch|return|raise|throw)\b/gm;
/** What an issue writes where one of Python's special methods is at work. */
const OPERATORS: [name: RegExp, written: RegExp][] = [
  [/^__(eq|ne|hash)__$/, /[=!]=|equal|hash/i],
  [/^__(lt|gt|le|ge)__$/, /\w [<>]=? \w|\bsort|compar/i],
  [/^__[ri]?(mul|matmul|truediv|div|pow)__$/, /\w ?(\*\*?|@|\/) ?\w|multipl/],
  [/^__[ri]?(add|sub|neg)__$/, /\w [-+] \w|\baddition|subtract/],
  [/^__[ri]?(and|or|xor|invert)__$/, /\w\)? ?[&|^] ?\w|~\w/],
  [/^__([gs]et|del)item__$/, /\w\[[^\]]+\]|\bindex|\bslic/],
  [/^__(reduce\w*|[gs]etstate|getnewargs\w*|(deep)?copy)__$/, /pickl|\b(deep)?copy/i],
  [/^__(str|repr|format)__$/, /\b(str|repr|print)\(/],
  [/^__(iter|len|contains|bool)__$/, /\b(list|len|bool|iter)\(|iterat/],
];

type Ties = Pick<
  FunctionSignals,
  | `in${'' | 'Similar'}Commits`
  | `used${'Elsewhere' | 'InTests'}`
  | `is${'Special' | 'OperatorInIssue' | 'Stub'}`
  | 'reached'
  | 'rareName'
  | 'branches'
  | 'users'
  | 'examples'
>;

interface Unit {
  symbol: CodeSymbol;
  span: [start: number, end: number];
  rough: number;
}

/** For each function of a file, what ties it to the issue apart from its own words: history, callers and operators. */
export function tiesOf(units: readonly Unit[], file: FileEvidence, { survey, uses }: Context): Ties[] {
  const { query, past, precedents, matches, weights } = survey;
  const names = units.map(({ symbol }) => symbol.function_name ?? symbol.class_name ?? '');
  const terms = names.map((name) => termOfName(name));
  const places = [...terms.keys()];
  const callees = units.map(({ span }, own) => {
    const used = file.reading.namesIn(...span);
    return places.filter((at) => terms[at] !== terms[own] && used.has(terms[at] ?? 0));
  });
  const passOn = (given: readonly number[]): number[] => {
    const received = given.map(() => 0);
    callees.forEach((called, from) => {
      for (const to of called) received[to] = (received[to] ?? 0) + (given[from] ?? 0) / Math.sqrt(called.length);
    });
    return received;
  };
  const once = passOn(units.map(({ rough }) => (rough / (units[0]?.rough ?? 1)) ** 3));
  const [twice, users] = [passOn(once), passOn(units.map(() => 1))];

  const inMessages = new Map<number, { count: number; likeness: number }>();
  for (const age of past.commitsOf(file.index)) {
    const likeness = precedents.likeness(age);
    for (const entry of past.commits[age]?.document.subarray(1) ?? []) {
      const known = inMessages.get(entry >> 5) ?? { count: 0, likeness: 0 };
      inMessages.set(entry >> 5, { count: known.count + 1, likeness: known.likeness + likeness });
    }
  }
  const operators = OPERATORS.filter(([, written]) => written.test(query.text));

  return units.map(({ span }, at): Ties => {
    const [name = '', term = 0] = [names[at], terms[at]];
    const words = wordTermsOf(name);
    const told = inMessages.get((words.length === 1 ? (words[0] ?? 0) : termOfName(name, KIND.compound)) >> 5);
    const usedBy = (seeds: Context['uses']['code']): number =>
      seeds.reduce((sum, seed) => sum + (seed.index !== file.index && seed.names.has(term) ? seed.weight : 0), 0);
    const inIssue = words.map((word) => query.placeOf(word));
    const text = file.reading.bytes.toString('latin1', ...span);
    const branches = text.match(BRANCH)?.length ?? 0;
    return {
      inCommits: told?.count ?? 0,
      inSimilarCommits: told?.likeness ?? 0,
      usedElsewhere: usedBy(uses.code),
      usedInTests: usedBy(uses.tests),
      reached: (once[at] ?? 0) + (twice[at] ?? 0) / 2,
      users: users[at] ?? 0,
      rareName: inIssue.reduce((sum, place) => sum + (weights.all[place] ?? 0) * (matches.rarities[place] ?? 0), 0),
      branches,
      examples: Math.log(text.split('>>>').length),
      isStub: Number(branches <= 1),
      isSpecial: Number(/^__\w+__$/.test(name)),
      isOperatorInIssue: Number(operators.some(([special]) => special.test(name))),
    };
  });
}
