import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Folder } from './folder';
import type { Json, Reply, SeenRequest } from './scripted-server';

export const CHECK = 'node test/check.js';

const FUNCTIONS: [name: string, body: string, input: string, expected: string][] = [
  ['total', 'a + b', '5, 2', '7'],
  ['change', 'a - b', '5, 2', '3'],
  ['area', 'a * b', '5, 3', '15'],
  ['share', 'a / b', '6, 2', '3'],
  ['isSame', 'a === b', '2, 2', 'true'],
  ['differs', 'a !== b', '2, 3', 'true'],
  ['both', 'a && b', 'true, false', 'false'],
  ['either', 'a || b', 'true, false', 'true'],
  ['fits', 'a <= b', '2, 2', 'true'],
  ['exceeds', 'a > b', '2, 2', 'false'],
  ['gross', 'b + a', '8, 2', '10'],
  ['net', 'b - a', '2, 9', '7'],
];

export const moduleOf = (name: string, body: string) => `exports.${name} = function (a, b) {\n  return ${body};\n};\n`;

function checkOf(cases: typeof FUNCTIONS) {
  const rows = cases.map(([name, , input, expected]) => `  ['${name}', [${input}], ${expected}],\n`);
  return `const cases = [\n${rows.join('')}];
console.log('TAP version 13\\n1..' + cases.length);
cases.forEach(([name, input, expected], index) => {
  const actual = require('../lib/' + name)[name](...input);
  console.log((actual === expected ? 'ok ' : 'not ok ') + (index + 1) + ' ' + name + ' of ' + input.join(' and '));
  if (actual === expected) return;
  console.log('  ---\\n  expected: ' + expected + '\\n  actual: ' + actual + '\\n  ...');
  process.exitCode = 1;
});
`;
}

/** A function to a file, of which one has no test. The last commit is a real fix of `total`, with its test. */
export function arithmetic(folder: Folder) {
  const modules = Object.fromEntries(FUNCTIONS.map(([name, body]) => [`lib/${name}.js`, moduleOf(name, body)]));
  const start = { 'lib/total.js': moduleOf('total', 'a'), 'lib/unused.js': moduleOf('unused', 'a + b') };
  return folder
    .init({ ...modules, ...start, 'test/check.js': checkOf(FUNCTIONS.slice(1)) })
    .commit({ ...modules, 'test/check.js': checkOf(FUNCTIONS) }, 'Fix total leaving out the tax by adding b');
}

function tasksIn(value: Json): Json[] {
  if (typeof value !== 'object' || value === null) return [];
  return value.repo && value.gold_patch ? [value] : Object.values(value).flatMap(tasksIn);
}

/** Plays all three parts of a run in `out`. As solver it looks up the real fix, and gives it for every other seed. */
export function scriptedPolicy(out: string) {
  const steps = join(out, 'state', 'steps');
  return ({ text, tools, body }: SeenRequest): Reply => {
    if (tools.includes('record_skills')) {
      const skill = { name: 'Check the operator', description: 'One wrong sign.', conditions: ['Always'] };
      return {
        calls: [['record_skills', { skills: [{ ...skill, operations: ['Redo the sum.'], support: [1, 2, 3, 4] }] }]],
      };
    }
    if (text.includes('You write a practice task')) {
      const [, name = '', old = ''] = /exports\.(\w+) = .*\n {2}return (.*);/.exec(text) ?? [];
      // Of two tries, one changes nothing that a test could see.
      const isIdle = createHash('sha256').update(String(body.seed)).digest()[0]! % 2 === 0;
      const edit = `lib/${name}.js\n<<<<<<< SEARCH\n  return ${old};\n=======\n  return ${isIdle ? `(${old})` : body.seed};\n>>>>>>> REPLACE`;
      return { text: `\`${name}()\` gives a number near ${body.seed}, whatever it is given.\n\n${edit}` };
    }
    const stored = readdirSync(steps).filter((name) => name.endsWith('.json'));
    const known = stored.flatMap((name) => tasksIn(JSON.parse(readFileSync(join(steps, name), 'utf8'))));
    const { gold_patch: patch } = known.find(({ issue }) => text.includes(issue.trim()));
    const diff = patch.slice(patch.indexOf('--- '));
    return {
      text: `The operator is wrong.\n\n${body.seed % 2 ? diff : diff.replace(/^\+ {2}return .*/m, '+  return null;')}`,
    };
  };
}
