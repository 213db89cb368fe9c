import { shuffled } from '../../core/support/shuffle';
import type { FileChange } from '../../core/patch/tree';
import { pairsOf, writePatch } from '../../core/patch/write';
import { drawn, sourceOf, type Bug } from './bugs';

export interface Attempt {
  /** What sort of patch it is, such as `fix`, `debug-print` or `special-case`. */
  style: string;
  resolved: boolean;
  body: string[];
}

export const CANDIDATES_A_TASK = 8;
// As with real issues, most are solved by nearly every attempt or by nearly none.
const RIGHT_ONES = [1, 1, 4, 7, 7];

export function goldOf({ fixes: [fix] }: Bug): Attempt {
  return { style: 'fix', resolved: true, body: [`return ${fix}`] };
}

export function untidyOf({ fixes: [fix] }: Bug): Attempt {
  return { style: 'debug-print', resolved: true, body: ['print("debug")', `return ${fix}`] };
}

function rightOnes({ fixes, broken }: Bug): Attempt[] {
  return fixes.flatMap((fix) =>
    Object.entries({
      fix: [`return ${fix}`],
      'fix-with-variable': [`result = ${fix}`, 'return result'],
      'debug-print': ['print("debug")', `return ${fix}`],
      'commented-out': [`# return ${broken}`, `return ${fix}`],
    }).map(([style, body]) => ({ style, resolved: true, body })),
  );
}

function wrongOnes({ misses, broken, wanted, inputs: [[a, b]] }: Bug): Attempt[] {
  const [answer, old] = [wanted(a, b), `return ${broken}`];
  const bodies: [string, string[]][] = [
    ['wrong-formula', [`return ${misses[0]}`]],
    ['wrong-formula', [`return ${misses[1]}`]],
    ['special-case', [`if a == ${a}:`, `    return ${answer}`, old]],
    ['special-case', [`if b == ${b}:`, `    return ${answer}`, old]],
    ['swallowed-error', ['try:', `    ${old}`, 'except Exception:', '    pass']],
    ['stub', ['raise NotImplementedError']],
    ['stub', ['pass  # TODO']],
  ];
  return bodies.map(([style, body]) => ({ style, resolved: false, body }));
}

/** Every task has a right attempt and a wrong one. Their order says nothing. */
export function attemptsAt(bug: Bug, seed: number): Attempt[] {
  const mixed = (attempts: Attempt[], purpose: string): Attempt[] =>
    shuffled(attempts, ({ body }) => body.join(), `${seed} ${bug.id} ${purpose}`);
  const right = drawn(RIGHT_ONES, `${seed} ${bug.id} difficulty`);
  const chosen = [
    ...mixed(rightOnes(bug), 'right').slice(0, right),
    ...mixed(wrongOnes(bug), 'wrong').slice(0, CANDIDATES_A_TASK - right),
  ];
  return mixed(chosen, 'order');
}

export function changeOf(path: string, before: string, after: string): FileChange {
  const mode = '100644';
  return { path, before: { mode, content: Buffer.from(before) }, after: { mode, content: Buffer.from(after) } };
}

export function editOf(bug: Bug, { body }: Attempt): FileChange {
  return changeOf(bug.file, sourceOf(bug, [`return ${bug.broken}`]), sourceOf(bug, body));
}

/** Without the line of blob ids, which alone would be most of its tokens. */
export async function diffOf(change: FileChange): Promise<string> {
  return (await writePatch(pairsOf([change]))).replace(/^index .*\n/m, '');
}
