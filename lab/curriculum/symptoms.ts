import { posix } from 'node:path';
import type { FileChange } from '../../core/patch/tree';
import { excerpt, plural } from '../../core/support/text';
import { lastLines, namesWith, WHOLE_COMMAND, type TestRun } from '../../core/evidence/tests/test-run';
import { changedLines, squeezed } from './leaks';

const MOST_TESTS = 3;
const MOST_LINES = 12;
const SHORTEST_TELLING_LINE = 6;
// Frames, underlines and rules: they say where, or nothing.
const NOISE = /^(at .*(\)|:\d+)$|File ".*", line \d+|[-~^_=\s]*$|Traceback \(most)/;

/** An issue that holds only what the tests show: no line that the fix changes, and not the name of its file. */
export function issueFromSymptoms(run: TestRun, fix: readonly FileChange[], title?: string): string {
  const telling = [...changedLines(fix, '+'), ...changedLines(fix, '-'), ...fix.map(({ path }) => `/${path}`)]
    .map(squeezed)
    .filter((text) => text.length >= SHORTEST_TELLING_LINE);
  const places = fix.map(({ path }) => posix.basename(path));
  const isHarmless = (line: string): boolean =>
    !NOISE.test(line) &&
    !telling.some((text) => squeezed(`/${line}`).includes(text)) &&
    !line.split(/[\s/\\"'(:]+/).some((word) => places.includes(word));
  const failing = namesWith(run, 'failed').filter((name) => name !== WHOLE_COMMAND);
  const reports = failing.slice(0, MOST_TESTS).map((name) => ({ name, text: run.tests.get(name)?.message ?? '' }));
  const blocks = (failing.length > 0 ? reports : [{ name: '', text: lastLines(run.log, 30) }]).map(({ name, text }) => {
    const lines = text
      .split('\n')
      .map((line) => excerpt(line, 200))
      .filter(isHarmless);
    return ['```', ...(name ? [excerpt(name, 200)] : []), ...lines.slice(-MOST_LINES)]
      .map((line, index) => (index === 0 ? line : line.replaceAll('```', "'''")))
      .concat('```')
      .join('\n');
  });
  const count =
    failing.length === 0
      ? 'The tests fail'
      : `${plural(failing.length, 'test')} fail${failing.length === 1 ? 's' : ''}`;
  const opening = `${count}, and the fault is in the code under test.${failing.length > MOST_TESTS ? ' These are the first:' : ''}`;
  return [...(title ? [title] : []), opening, ...blocks].join('\n\n').toWellFormed();
}
