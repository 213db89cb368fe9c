import { posix } from 'node:path';
import { shortened } from '../../llm/template';
import { languageOf, roleOf } from '../../patch/file-roles';
import type { FileChange } from '../../patch/tree';
import { InputError } from '../../support/errors';
import type { Control } from '../../support/progress';
import { listOf } from '../../support/text';
import { withBench } from './bench';
import type { TrialBase, TrialOptions } from '../../checkout/options';
import { isOnlyExitStatus, namesWith, passCount, UNFINISHED } from './test-run';

// No shell, on Windows either, reads any of these characters as anything but a word, and no runner as an option.
const SELECTOR = /^(\w[\w./-]{0,300})((?:::\w{1,200}){0,3})$/;
// After these, a further word would not be an argument of the test runner.
const COMPOUND = /[;&|<>#\n\r`]|\$\(|\\\s*$/;

const OPTION_WITH_A_PATH = /^(-[cCpr]|--(config|rootdir|root|dir|prefix|cov|ignore|deselect|require|import|filter))$/;
const BEFORE_A_SCRIPT = /(^| )(python[\d.]*|node|sh|bash|cargo|go|make|(npm|pnpm|yarn|bun)( run)?)$/;
const MOST_FAILURES = 10;

export function takesSelector(command: string): boolean {
  return !COMPOUND.test(command);
}

/** The user's command, narrowed to one test file or test. It must name a test file, since a runner runs whatever it is given. */
export function withSelector(command: string, selector: string, paths: ReadonlySet<string>): string {
  if (!takesSelector(command)) throw new InputError('This test command takes no selector. Run it without one.');
  const given = selector.replace(/^\.\//, '');
  const [, path, names = ''] = SELECTOR.exec(given) ?? [];
  if (path === undefined || !paths.has(path) || roleOf({ path, kind: 'modify' }) !== 'test' || !languageOf(path))
    throw new InputError(
      'A selector is the path of a test file in the repository, with an optional ::name, and nothing else.',
    );
  const words = command.trim().match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [];
  const kept = words.filter((word, at) => at === 0 || !namesTests(word, words.slice(0, at), paths)).join(' ');
  return [kept, ...argumentsFor(kept, path, names.split('::').slice(1))].join(' ');
}

/** Left in, the tests that the command names would run beside the one that is asked for. */
function namesTests(word: string, earlier: readonly string[], paths: ReadonlySet<string>): boolean {
  if (OPTION_WITH_A_PATH.test(earlier.at(-1) ?? '') || BEFORE_A_SCRIPT.test(earlier.join(' '))) return false;
  const path = word.replace(/^["']|["']$/g, '').replace(/^\.\/|::.*|\/?\.\.\.$|\/$/g, '');
  if (word.endsWith('...') || word === '.' || (path.includes('*') && !path.startsWith('-'))) return true;
  const isTest = (one: string): boolean => roleOf({ path: one, kind: 'modify' }) === 'test';
  return paths.has(path) ? isTest(path) : [...paths].some((one) => one.startsWith(`${path}/`));
}

/** Each runner has its own way to name a file and a test. */
function argumentsFor(command: string, path: string, names: readonly string[]): string[] {
  const name = names.at(-1);
  const option = (flag: string): string[] => (name === undefined ? [] : [flag, name]);
  const module = path.replace(/\.py$/, '').replaceAll('/', '.');
  const stem = posix.parse(path).name;
  if (/\bgo test\b/.test(command)) return [`./${posix.dirname(path)}`, ...option('-run')];
  if (/\bcargo\b/.test(command)) return ['--test', stem, ...(name === undefined ? [] : [name])];
  if (/\bmvnw?\b/.test(command)) return [`-Dtest=${stem}${name === undefined ? '' : `#${name}`}`];
  if (/\bgradlew?\b/.test(command)) return ['--tests', [stem, name].filter(Boolean).join('.')];
  if (/\bunittest\b|manage\.py/.test(command)) return [[module, ...names].join('.')];
  if (/runtests\.py/.test(command)) return [[module.replace(/^tests\./, ''), ...names].join('.')];
  if (/\bnode\b.* --test\b/.test(command)) return [...option('--test-name-pattern'), path];
  if (path.endsWith('.py')) return [[path, ...names].join('::')];
  const passOn = /^npm\b/.test(command) && !/ --( |$)/.test(command) ? ['--'] : [];
  return [
    ...passOn,
    path,
    ...(/\bmocha\b/.test(command) ? option('--grep') : /\b(vitest|jest)\b/.test(command) ? option('-t') : []),
  ];
}

/** One run of the test command in a throwaway checkout, with all of a candidate's changes, in at most `room` characters. */
export function runTargeted(
  base: TrialBase,
  changes: readonly FileChange[],
  options: TrialOptions & { test: string },
  { room, ...control }: Control & { room: number },
): Promise<string> {
  return withBench(base, { ...options, ...control }, async (bench) => {
    const run = await bench(new Map(changes.map(({ path, after }) => [path, after])), options);
    const failed = namesWith(run, 'failed');
    const counts = `${passCount(run)} passed, ${failed.length} failed${failed.length ? `: ${listOf(failed, 10)}` : ''}`;
    const seen = isOnlyExitStatus(run) ? `The command ended with status ${run.exitCode}, and named no test` : counts;
    const summary = run.ending === 'finished' ? seen : `No result: ${UNFINISHED[run.ending]}`;
    // What failed may lie in any part of a long log, so it comes first, and the log takes what room is left.
    const told = failed.flatMap((name) => {
      const { message, isWhole } = run.tests.get(name) ?? {};
      return message && !isWhole ? `${name}: ${message}` : [];
    });
    const each = Math.floor((0.7 * room) / Math.min(told.length, MOST_FAILURES));
    const head = [summary, ...told.slice(0, MOST_FAILURES).map((one) => shortened(one, each))].join('\n');
    return `${head}\n${run.log.slice(-Math.max(1, room - head.length)).toWellFormed()}`;
  });
}
