import { runInNewContext } from 'node:vm';
import { codeOf } from '../support/errors';
import type { Files, Folder } from './files';
import { CommandError, Refusal } from './problems';

const PATTERN_MILLISECONDS = 1500;

/** All that a command can reach. */
export interface Context {
  files: Files;
  /** Of the shell that runs it. Only `cd` changes it. */
  place: { folder: Folder };
  /** Undefined if nothing is piped in. */
  input?: string;
  /** The output goes to the model, and into no pipe. */
  isShown: boolean;
  signal: AbortSignal;
  checkTime: () => void;
  write: (text: string) => void;
  complain: (text: string) => void;
  /** Runs another of the terminal's commands, with no input. */
  call: (words: readonly string[]) => Promise<number>;
}

/** Resolves to the exit status. */
export type Command = (args: readonly string[], context: Context) => number | Promise<number>;

/** Goes on after an operand that fails, as the GNU tools do. */
export async function forEachOperand(
  operands: readonly string[],
  { complain, checkTime }: Context,
  visit: (operand: string) => void | Promise<void>,
): Promise<number> {
  let status = 0;
  for (const operand of operands) {
    checkTime();
    try {
      await visit(operand);
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      complain(error.message);
      status = 1;
    }
  }
  return status;
}

/** Reads each named file, or the pipe if none is named. */
export function forEachText(
  operands: readonly string[],
  context: Context,
  visit: (text: string, name: string) => void,
): Promise<number> {
  const { files, place, input } = context;
  return forEachOperand(operands.length > 0 ? operands : ['-'], context, async (name) => {
    if (name !== '-') visit(await files.text(files.open(place.folder, name), name), name);
    else if (input === undefined) throw new CommandError('Name a file to read');
    else visit(input, name);
  });
}

export function linesOf(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

export function textOf(lines: readonly string[]): string {
  return lines.length === 0 ? '' : `${lines.join('\n')}\n`;
}

/** For work that runs the model's regular expression in this process. Only a script's timeout can interrupt one. */
export function withPatternLimit<T>(work: () => T): T {
  try {
    return runInNewContext('work()', { work }, { timeout: PATTERN_MILLISECONDS }) as T;
  } catch (error) {
    // The timeout's error is of the other context.
    const code = codeOf(error) ?? (error as { code?: string }).code;
    if (code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT' && !(error instanceof RangeError)) throw error;
    throw new Refusal('The pattern takes too long. Simplify it, or use `rg`.');
  }
}
