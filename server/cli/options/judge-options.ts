import { Option, type Command } from 'commander';
import {
  DEFAULT_SAMPLES,
  InputError,
  JUDGE_KINDS,
  MOST_SAMPLES,
  type JudgeChoice,
  type JudgeKind,
} from '../../../core';
import { limitsOf, modelsFor, type ModelFlags } from './model-options';
import { wholeNumber } from './numbers';

export interface JudgeFlags extends ModelFlags {
  judge?: JudgeKind;
  judgeSamples?: number;
  judgeSeed?: number;
  traces?: string;
}

/** The command must also have the options of `addModelOptions`, with the role `judge`. */
export function addJudgeOptions<C extends Command>(command: C): C {
  const about = 'also ask a language model: to reason on which patches are right, or to read the code and grade them';
  return command
    .addOption(new Option('--judge <kind>', about).choices(JUDGE_KINDS))
    .option(
      '--judge-samples <n>',
      `how often --judge reason asks about each patch in a round (default: ${DEFAULT_SAMPLES})`,
      wholeNumber(1, MOST_SAMPLES),
    )
    .option(
      '--judge-seed <n>',
      'sets the order in which the judge sees the patches, and its sampling (default: 0)',
      wholeNumber(0),
    );
}

/** For batches, whose repositories are only read. */
export function tracesOption(): Option {
  return new Option('--traces <dir>', "keep the model's traces under <dir>/patchjury/traces (default: not kept)");
}

/** Undefined if no judge was asked for. `hasOtherAgents` says that `--model` has a use without one. */
export async function judgeOf(flags: JudgeFlags, hasOtherAgents = false): Promise<JudgeChoice | undefined> {
  const { judge: kind, judgeSamples: samples, judgeSeed: seed, judgeModel, endpoint, concurrency } = flags;
  if (kind === undefined) {
    const own = { 'judge-samples': samples, 'judge-seed': seed, 'judge-model': judgeModel };
    const given = Object.entries(hasOtherAgents ? own : { ...own, model: flags.model, endpoint, traces: flags.traces });
    const [stray] = given.find(([, value]) => value !== undefined) ?? [];
    if (stray) throw new InputError(`--${stray} has no effect without --judge.`);
    return undefined;
  }
  if (kind === 'grade' && samples !== undefined) throw new InputError('--judge-samples goes with --judge reason.');
  const [model] = await modelsFor(flags, 'judge');
  return { kind, model, samples, seed, concurrency, ...limitsOf(flags) };
}
