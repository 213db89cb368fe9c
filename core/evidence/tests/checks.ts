import { posix } from 'node:path';
import { whyUnsafe } from '../../patch/safe-path';
import type { FileChange } from '../../patch/tree';
import type { Observation } from '../review/finding';
import { redact } from '../../support/redact';
import { decodeSource, excerpt } from '../../support/text';
import type { Checkout } from '../../checkout/checkout';
import { readDiagnostics, type Diagnostic } from './output/diagnostics';
import type { ShellResult } from '../../checkout/processes';
import type { CheckOutcome } from './report';
import { endingOf, lastLines, logOf, type TestRun } from './test-run';

/** One run of a type checker or linter. */
export interface CheckRun {
  command: string;
  ending: TestRun['ending'];
  succeeded: boolean;
  /** Each with the line of code that it is about. */
  diagnostics: (Diagnostic & { code: string })[];
  log: string;
}

const MOST_OBSERVATIONS = 100;

export async function runCheck(checkout: Checkout, command: string, setupFailure?: ShellResult): Promise<CheckRun> {
  const result = setupFailure ?? (await checkout.run(command));
  const ending = setupFailure ? 'setup-failed' : endingOf(result);
  const run: CheckRun = {
    command,
    ending,
    succeeded: result.exitCode === 0,
    diagnostics: [],
    log: lastLines(logOf(result.output)),
  };
  if (ending !== 'finished') return run;
  const files = new Map<string, string[] | undefined>();
  const linesAt = async (path: string): Promise<string[] | undefined> => {
    if (!files.has(path)) {
      const content = whyUnsafe(path) ? undefined : await checkout.read(path);
      files.set(path, content && decodeSource(content).split('\n'));
    }
    return files.get(path);
  };
  const folder = /^cd ([\w./-]+) &&/.exec(command)?.[1] ?? '';
  for (const diagnostic of readDiagnostics(result.output)) {
    // A path is relative to the package or folder that the tool ran in, unless the tool printed it in full.
    for (const file of [
      posix.join(diagnostic.folder, diagnostic.file),
      posix.join(folder, diagnostic.file),
      diagnostic.file,
    ]) {
      const lines = await linesAt(file);
      if (!lines) continue;
      const code = redact(lines[diagnostic.line - 1]?.trim() ?? '');
      run.diagnostics.push({ ...diagnostic, file, message: redact(diagnostic.message), code });
      break;
    }
  }
  return run;
}

/** What a check says of a candidate and does not say of its base. */
export function judgeCheck(
  base: CheckRun | undefined,
  own: CheckRun,
  changes: readonly FileChange[],
): { outcome: CheckOutcome; observations: Observation[] } {
  const { command } = own;
  if (own.ending !== 'finished' || base?.ending !== 'finished') {
    return { outcome: { command, outcome: 'not-run', newErrors: 0 }, observations: [] };
  }
  const added = newDiagnostics(base, own, changes);
  const kind = { rule: 'check-error', criterion: 'precision' } as const;
  const observations = added
    .slice(0, MOST_OBSERVATIONS)
    .map(({ file, line, message, isWarning, code }): Observation => ({
      ...kind,
      severity: isWarning || own.succeeded ? 'warning' : 'error',
      file,
      line,
      endLine: line,
      message: `${excerpt(message, 300)} (${command})`,
      evidence: excerpt(code, 200),
    }));
  const file = changes.find(({ after }) => after)?.path ?? changes[0]?.path;
  const isUnplaced = base.succeeded && !own.succeeded && added.length === 0;
  if (isUnplaced && file !== undefined) {
    const message = `"${command}" passes on the base and fails with this patch`;
    observations.push({ ...kind, severity: 'error', file, line: 1, endLine: 1, message, evidence: own.log });
  }
  const newErrors = own.succeeded ? 0 : added.length + Number(isUnplaced);
  // If both fail in a way that cannot be read, there is no telling whether anything is new.
  const isUnknown = !own.succeeded && own.diagnostics.length === 0;
  return {
    outcome: { command, outcome: newErrors > 0 ? 'failed' : isUnknown ? 'not-run' : 'passed', newErrors },
    observations,
  };
}

/** Lines shift, so messages are paired by their code first, and then by their words alone. */
function newDiagnostics(base: CheckRun, own: CheckRun, changes: readonly FileChange[]): CheckRun['diagnostics'] {
  type Placed = CheckRun['diagnostics'][number];
  const moves = new Map(changes.map(({ path, movedFrom }) => [movedFrom, path]));
  const words = ({ file, message }: Placed): string =>
    `${moves.get(file) ?? file}\0${message.replace(/\bline \d+/g, '')}`;
  const without = (some: Placed[], others: Placed[], keyOf: (one: Placed) => string): Placed[] => {
    const left = new Map<string, number>();
    for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
    return some.filter((one) => {
      const count = left.get(keyOf(one)) ?? 0;
      left.set(keyOf(one), count - 1);
      return count <= 0;
    });
  };
  const withCode = (one: Placed): string => `${words(one)}\0${one.code}`;
  const [ours, theirs] = [own.diagnostics, base.diagnostics];
  return without(without(ours, theirs, withCode), without(theirs, ours, withCode), words);
}
