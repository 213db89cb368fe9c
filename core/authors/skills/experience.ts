import type { Trace } from '../../llm/trace';
import type { Finding } from '../../evidence/review/finding';

export type FailureKind =
  | 'inexact-edit'
  | 'broken-edit'
  | 'guessed-path'
  | 'no-tool'
  | 'cut-reply'
  | 'repeating'
  | 'out-of-turns'
  | 'breaks-tests'
  | 'leaves-tests-failing'
  | 'wrong-file';

/** One attempt at an issue, and what became of it. */
export interface Experience {
  /** Its trace, or the candidate where it has none. Skills cite this. */
  id: string;
  issue: string;
  /** The same for attempts that were ranked together. It stands for the issue where none was given. */
  rivalry?: string;
  outcome: 'passed' | 'failed' | 'unknown';
  /** Why it counts so, in a few words. */
  verdict?: string;
  patch?: string;
  /** What a judge said of it, and the user's answers that it goes against. */
  criticism?: string;
  /** Its warnings and errors. */
  findings: (Pick<Finding, 'rule'> & Partial<Pick<Finding, 'message'>>)[];
  failures: FailureKind[];
  /** Each call, with the error that it drew. */
  steps: string[];
}

export const GENERATORS = ['generator', 'generator-one-shot', 'coding-agent'];

// Traces keep only what the model was told, so its mistakes are known by the words of our own refusals.
const REFUSALS: [FailureKind, RegExp][] = [
  ['inexact-edit', /^Error: old_str is (not in|in .* more than once)|^None of your edits was made: .*\b(hunk|match)/],
  ['broken-edit', /^(Error|None of your edits was made): The edit was not made/],
  ['guessed-path', /^(Error|None of your edits was made): .*does not exist/],
  ['cut-reply', /^Your reply was cut off/],
];
const MOST_STEPS = 20;

export function experienceOf(trace: Trace): Experience {
  const { id, messages, ending, problem, result } = trace;
  const opening = messages.find(({ role }) => role === 'user')?.text ?? '';
  // The opening holds the user's text, and only what follows is ours.
  const later = messages.slice(messages.findIndex(({ role }) => role === 'assistant') + 1 || messages.length);
  const told = later.flatMap(({ role, text }) => (role === 'assistant' ? [] : text.slice(0, 300)));
  const failures = REFUSALS.flatMap(([kind, words]) => (told.some((text) => words.test(text)) ? kind : []));
  if (problem?.includes('stopped at the length limit') && !failures.includes('cut-reply')) failures.push('cut-reply');
  const hasReplied = messages.some(({ role }) => role === 'assistant');
  if (trace.tools.length > 0 && hasReplied && !result && later.every(({ role }) => role !== 'tool'))
    failures.push('no-tool');
  else if (ending === 'stuck') failures.push('repeating');
  else if (ending.endsWith('-limit') && trace.tools.length > 0) failures.push('out-of-turns');
  // A server's fault or a cancel says nothing of the model.
  const hasFailed = !result && hasReplied && ending !== 'cancelled' && (ending !== 'fault' || failures.length > 0);
  return {
    id,
    issue: /^The issue:\n<(issue-\w+)>\n(.*?)\n<\/\1>/ms.exec(opening)?.[2] ?? '',
    outcome: hasFailed ? 'failed' : 'unknown',
    verdict: hasFailed ? problem : undefined,
    findings: [],
    failures,
    steps: stepsOf(trace).slice(0, MOST_STEPS),
  };
}

function stepsOf({ messages }: Trace): string[] {
  const errors = new Map(
    messages.flatMap((one) => (one.role === 'tool' && one.text.startsWith('Error') ? [[one.callId, one.text]] : [])),
  );
  return messages.flatMap((message) =>
    (message.role === 'assistant' ? message.calls : []).map(({ id, name, input }) =>
      [`${name} ${JSON.stringify(input ?? {}).slice(0, 100)}`, errors.get(id)?.split('\n')[0]?.slice(0, 120)]
        .filter(Boolean)
        .join(' → '),
    ),
  );
}

/** An attempt that the user took has no mistake to learn from in its result. Its slips on the way are still slips. */
export function asAccepted(experience: Experience): Experience {
  const ofResult = [...testFailuresOf({ broken: true, stillFailing: true }), 'wrong-file', 'out-of-turns'];
  const failures = experience.failures.filter((kind) => !ofResult.includes(kind));
  return { ...experience, outcome: 'passed', verdict: 'the user took it', failures };
}

/** How a patch fared with the tests, as kinds of failure. */
export function testFailuresOf({ broken, stillFailing }: { broken: boolean; stillFailing: boolean }): FailureKind[] {
  return [...(broken ? ['breaks-tests' as const] : []), ...(stillFailing ? ['leaves-tests-failing' as const] : [])];
}
