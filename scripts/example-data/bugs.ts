import { shuffled } from '../../core/support/shuffle';

type Arithmetic = (a: number, b: number) => number;

/** Python expressions in `a` and `b`. The two functions give the values of `fixes` and of `broken`. */
interface Kind {
  broken: string;
  fixes: [string, string];
  misses: [string, string];
  wanted: Arithmetic;
  actual: Arithmetic;
  /** An input on which the bug does not show. */
  harmless: [number, number];
}

export interface Bug extends Kind {
  /** Of its task. */
  id: string;
  module: string;
  file: string;
  name: string;
  /** The issue's input, and one that only the tests know. */
  inputs: [Input, Input];
}
type Input = [number, number];

export interface ExampleRepository {
  name: string;
  fold: number;
  bugs: Bug[];
}

const KINDS: Kind[] = [
  {
    broken: 'a - b',
    fixes: ['a + b', 'b + a'],
    misses: ['b - a', 'a + a'],
    wanted: (a, b) => a + b,
    actual: (a, b) => a - b,
    harmless: [3, 0],
  },
  {
    broken: 'a + b',
    fixes: ['a * b', 'b * a'],
    misses: ['a * a', 'a - b'],
    wanted: (a, b) => a * b,
    actual: (a, b) => a + b,
    harmless: [2, 2],
  },
  {
    broken: 'a + b',
    fixes: ['a - b', '-b + a'],
    misses: ['b - a', 'a * b'],
    wanted: (a, b) => a - b,
    actual: (a, b) => a + b,
    harmless: [3, 0],
  },
  {
    broken: 'min(a, b)',
    fixes: ['max(a, b)', 'max(b, a)'],
    misses: ['min(b, a)', 'max(b, b)'],
    wanted: Math.max,
    actual: Math.min,
    harmless: [2, 2],
  },
];

// A row for each fold, so that no fold shares a name with another.
const MODULES = [
  'cart shop order price stock sale',
  'game score level board team match',
  'trip road fuel speed map train',
  'farm field seed crop water tree',
  'book page word line note text',
].map((row) => row.split(' '));
const FUNCTIONS = [
  'total cost charge worth amount due',
  'points rank bonus lead tally gain',
  'length reach span load rate limit',
  'area share weight size growth mass',
  'count width height depth extent margin',
].map((row) => row.split(' '));
const BUGS_A_REPOSITORY = 4;

/** The same key always draws the same item. */
export function drawn<T>(items: readonly T[], key: string): T {
  const [first] = shuffled([...items.entries()], ([index]) => String(index), key);
  if (!first) throw new RangeError('There is nothing to draw from.');
  return first[1];
}

export function planRepositories(tasks: number, seed: number): ExampleRepository[] {
  return Array.from({ length: Math.ceil(tasks / BUGS_A_REPOSITORY) }, (_, index) => {
    // Fold 0, the held-out one, comes second, so that the smallest data set has both sides.
    const fold = index < 2 ? 1 - index : index % MODULES.length;
    const name = `${MODULES[fold]?.[0] ?? ''}${index}`;
    const modules = shuffled(MODULES[fold] ?? [], String, `${seed} ${name}`);
    const functions = shuffled(FUNCTIONS[fold] ?? [], String, `${seed} ${name}`);
    const count = Math.min(BUGS_A_REPOSITORY, tasks - index * BUGS_A_REPOSITORY);
    const bugs = modules.slice(0, count).map((module, at): Bug => {
      const id = `${name}-${at + 1}`;
      const a = drawn([12, 13, 14, 15, 16, 17, 18, 19], `${seed} ${id} a`);
      const b = drawn([2, 3, 4, 5], `${seed} ${id} b`);
      const inputs: Bug['inputs'] = [
        [a, b],
        [a + 9, b + 2],
      ];
      return { ...drawn(KINDS, `${seed} ${id}`), id, module, file: `${module}.py`, name: functions[at] ?? '', inputs };
    });
    return { name, fold, bugs };
  });
}

export function sourceOf({ name }: Bug, body: readonly string[]): string {
  return `def ${name}(a, b):\n${body.map((line) => `    ${line}\n`).join('')}`;
}

export function issueOf({ name, inputs: [[a, b]], actual, wanted }: Bug): string {
  return `${name}(${a}, ${b}) gives ${actual(a, b)}, not ${wanted(a, b)}.`;
}

export function diagnosisOf({ name, broken, fixes: [fix] }: Bug): string {
  return `${name} returns ${broken}, and should return ${fix}.`;
}
