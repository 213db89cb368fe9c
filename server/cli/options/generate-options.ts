import { resolve } from 'node:path';
import { type Command } from 'commander';
import {
  InputError,
  LIMITS,
  plural,
  type Generation,
  type Jury,
  type Solution,
  type SolveOptions,
  type SolveQuestion,
} from '../../../core';
import { addLocatorOptions, modelsOf, type LocatorFlags } from '../commands/locate';
import { limitsOf, modelsFor, type ModelFlags } from './model-options';
import { collect, control, issueIn, options, withJury } from '../shared';
import { spentOn } from '../render/generate-text';
import { warn } from '../terminal';
import { decimal, wholeNumber } from './numbers';

// What generate, solve and refine have in common.

export interface GenerateFlags extends ModelFlags, LocatorFlags {
  issue?: string;
  repo?: string;
  base?: string;
  count: number;
  out?: string;
  pin?: string[];
  exclude?: string[];
  oneShot?: boolean;
  addTest?: boolean;
  skills?: boolean;
  temperature?: number;
  seed?: number;
}

export function addGenerateOptions(command: Command, count: number): Command {
  command
    .option('--issue <file>', 'the issue, or - for stdin')
    .addOption(options.repo())
    .option('--base <rev>', 'the revision to start from (default: the working tree)')
    .option('-n, --count <n>', 'how many attempts to make', wholeNumber(1, LIMITS.candidates), count)
    .option('--out <dir>', 'write one .patch for each candidate into this folder')
    .option('--pin <place>', 'start from this file or file:Class.method (repeatable)', collect)
    .option('--exclude <place>', 'refuse edits to this folder, file or file:Class.method (repeatable)', collect)
    .option('--one-shot', 'ask for all edits in one reply, for a model that cannot use tools')
    .option('--add-test', 'ask each attempt for a test as well (the default, but for --one-shot)')
    .option('--no-add-test', 'ask for no test')
    .option('--no-skills', 'leave out the skills in .patchjury/skills')
    .option('--temperature <t>', 'for every attempt (default: from 0.2 to 1)', decimal(0, 2))
    .option('--seed <n>', 'of the first attempt (default: at random)', wholeNumber(0, 2 ** 30));
  return addLocatorOptions(command);
}

export async function requiredIssue({ issue }: GenerateFlags): Promise<string> {
  if (issue === undefined) throw new InputError('Give the issue with --issue FILE, or --issue - for stdin.');
  return issueIn(issue);
}

/** Solves as the flags say, and reports each attempt on stderr as it ends. */
export async function solveWith(
  flags: GenerateFlags,
  more: Partial<SolveQuestion>,
  conclude?: (solution: Solution, jury: Jury) => Promise<void>,
): Promise<Solution> {
  const { issue, base, pin, exclude, count, temperature, seed, out } = flags;
  const request: SolveQuestion = {
    ...{ base, pin, exclude, wantsTest: flags.addTest, useSkills: flags.skills, locator: modelsOf(flags) },
    issueFile: issue === undefined || issue === '-' ? undefined : resolve(issue),
    mode: flags.oneShot ? 'one-shot' : 'tools',
    models: await modelsFor(flags, 'generator'),
    ...more,
  };
  const settings: SolveOptions = {
    ...{ ...control, ...limitsOf(flags), count, temperature, seed, out, jobs: flags.concurrency },
    onCandidate: (one) => warn(`${one.id} is ready${one.file ? `: ${one.file}` : '.'} (${spentOn(one)})`),
    onFailure: ({ attempt, model, problem, ending }) => {
      if (ending !== 'cancelled') warn(`Attempt ${attempt}, by ${model}, gave nothing. ${problem}`);
    },
  };
  return withJury(flags, async (jury) => {
    const solution = await jury.solve(request, settings);
    await conclude?.(solution, jury);
    return solution;
  });
}

export function requireCandidates({ candidates, failures, isCancelled }: Generation): void {
  if (candidates.length > 0 || isCancelled || failures.every(({ noChangeNeeded }) => noChangeNeeded)) return;
  throw new Error(
    `No candidate came of ${plural(failures.length, 'attempt')}. "patchjury traces" shows what was said.`,
  );
}
