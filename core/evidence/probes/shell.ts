import { forEachChild, parse, type SyntaxNode } from 'unbash';
import * as z from 'zod/mini';
import type { Checkout } from '../../checkout/checkout';
import type { Silence } from '../../checkout/dialogue';
import { quoted } from '../../checkout/processes';
import { LinedText } from '../../repo/syntax-tree';
import { InputError } from '../../support/errors';
import { sha256 } from '../../support/hash';
import { withoutBom } from '../../support/text';
import type { Language, Session } from './language';
import { OUT_OF_TIME, PROBE_LIMITS, type Outcome, type Run, type RunLimits, type Script } from './script';
import { DRIVER, FLOOD_BYTES } from './shell-driver';

/** A command's time is read from the clock, which runs on while it waits for a core. */
const PATIENCE = 3;
/** The status of a shell that itself wrote past the limit on a file's size. */
const FILE_TOO_LARGE = 153;
const DEFINES_FUNCTION = /^(function\s|[\w.:-]+\s*\(\s*\))/;
const ONLY_SETS_UP = /^(\w+\+?=(\S*|".*"|'.*'|\$?\(.*\))$|(cd|export|set|unset|declare|alias|source|\.|umask)\s)/s;
const Report = z.object({ status: z.int(), exited: z.boolean(), size: z.int(), sum: z.string(), hex: z.string() });

export const shell: Language = {
  name: 'shell',
  extensions: ['sh', 'bash'],
  split: (text, name) => new Promise((resolve) => resolve(splitShell(text, name))),
  open: ({ checkout }) => new ShellSession(checkout),
};

function splitShell(written: string, name: string): string[] {
  const text = withoutBom(written).replaceAll('\r\n', '\n');
  const { commands, errors: [error] = [] } = parse(text);
  if (error) throw new InputError(`${name}, line ${new LinedText(text).lineAt(error.pos)}: ${error.message}.`);
  const spans: [start: number, end: number][] = [];
  for (const command of commands) {
    // What follows a here-document's command on its line lies inside that statement's text.
    const start = command.pos < (spans.at(-1)?.[1] ?? 0) ? spans.pop() : undefined;
    spans.push([start?.[0] ?? command.pos, Math.max(start?.[1] ?? 0, endOf(command))]);
  }
  return spans.map(([start, end]) => text.slice(start, end).trim());
}

function endOf(node: SyntaxNode): number {
  let end = node.type === 'HereDoc' ? (node.closing ?? node.body).end : node.end;
  if (node.type !== 'Word') forEachChild(node, (child) => void (end = Math.max(end, endOf(child))));
  return end;
}

class ShellSession implements Session {
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly checkout: Checkout) {}

  run(scripts: readonly Script[], limits: RunLimits): Promise<Run[]> {
    const runs = this.turn.then(async () => {
      const done: Run[] = [];
      for (const script of scripts) {
        const isLate = Date.now() >= (limits.deadline ?? Infinity);
        const late = { outcomes: script.statements.map(() => ({ notRun: OUT_OF_TIME })) };
        done.push(isLate ? late : await this.checkout.tidily(() => this.runOne(script, limits)));
      }
      return done;
    });
    this.turn = runs.catch(() => undefined);
    return runs;
  }

  async close(): Promise<void> {
    await this.turn;
  }

  private async runOne({ setup, statements }: Script, { statementMs }: RunLimits): Promise<Run> {
    const steps = [...setup, ...statements];
    const files: Record<string, string> = { 'driver.sh': DRIVER, 'keep.sh': KEEP, 'restore.sh': RESTORE };
    for (const [index, code] of steps.entries()) {
      files[`${index}.sh`] = `${code}\n`;
      if (DEFINES_FUNCTION.test(code)) files[`${index}.function`] = '';
    }
    const folder = await this.checkout.provide('shell-probe', files);
    const command = (name: string, ...more: number[]): string =>
      [SHELL, quoted(`${folder}/${name}`), quoted(folder), ...more].join(' ');
    await this.checkout.run(command('keep.sh'));
    const outcomes: Outcome[] = [];
    while (outcomes.length < steps.length) {
      const dialogue = this.checkout.converse(command('driver.sh', outcomes.length, steps.length - 1));
      try {
        for (const code of steps.slice(outcomes.length)) {
          const waitMs = outcomes.length < setup.length ? PROBE_LIMITS.setupMs : statementMs * PATIENCE;
          const heard = await dialogue.next(waitMs);
          const report = 'message' in heard ? Report.safeParse(heard.message).data : undefined;
          if (report) outcomes.push(this.outcomeOf(code, report, folder));
          else outcomes.push('silence' in heard ? outcomeOfSilence(heard) : { ends: 'crashes' });
          if (report?.exited !== false) break;
        }
      } finally {
        await dialogue.close();
      }
    }
    await this.checkout.run(command('restore.sh'));
    return { outcomes: outcomes.slice(setup.length) };
  }

  private outcomeOf(code: string, { status, exited, size, sum, hex }: z.infer<typeof Report>, folder: string): Outcome {
    if (size >= FLOOD_BYTES) return { ends: 'hangs' };
    const place = new RegExp(`${folder.replace(/\W/g, '.')}/\\w+\\.sh: ((line )?\\d+: )?`, 'g');
    const whole = this.checkout.withRelativePaths(Buffer.from(hex, 'hex').toString().replace(place, ''));
    const ending = `… #${sha256(size > PROBE_LIMITS.fileBytes ? sum : whole).slice(0, 8)}`;
    const { textLength } = PROBE_LIMITS;
    const printed = whole.length > textLength ? whole.slice(0, textLength - ending.length) + ending : whole;
    const output = printed ? { printed } : {};
    if (exited) return { ...output, ends: `exits with ${status}` };
    const goesWithoutSaying = status === 0 && (printed || DEFINES_FUNCTION.test(code) || ONLY_SETS_UP.test(code));
    return goesWithoutSaying ? output : { ...output, value: `status ${status}` };
  }
}

function outcomeOfSilence(heard: Silence): Outcome {
  if (heard.silence === 'timeout') return { ends: 'hangs' };
  const { exitCode = 0, log } = heard;
  if (exitCode === FILE_TOO_LARGE) return { ends: 'hangs' };
  if (exitCode > 128 && exitCode < 256) return { ends: 'crashes' };
  // The driver itself writes no log.
  return log ? { notRun: `the shell did not start: ${log}` } : { ends: `exits with ${exitCode}` };
}

const SHELL = process.platform === 'win32' ? 'bash' : '"$(command -v bash || echo sh)"';
// With an index of its own, git notes the files as they are, and afterwards puts back those that the script changed.
const KEEP = `cp .git/index "$1/index"; GIT_INDEX_FILE="$1/index" git add --all -- . ':!*node_modules/*'`;
const RESTORE = 'export GIT_INDEX_FILE="$1/index"; git ls-files -mz | git checkout-index -fz --stdin';
