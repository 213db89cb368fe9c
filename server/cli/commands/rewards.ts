import type { Command } from 'commander';
import { MOST_SAMPLES, type PatchjuryOptions } from '../../../core';
import type { Bridge, JsonLine, RewardsRequest } from '../../../lab';
import { rowsOf } from '../batch/batch-row';
import type { JudgeFlags } from '../options/judge-options';
import { addModelOptions, limitsOf, optionalModel } from '../options/model-options';
import { wholeNumber } from '../options/numbers';
import { RowThreads } from '../batch/row-threads';
import { addSandboxOptions } from '../options/trial-options';
import { interruption, options, Subcommand, withLab } from '../shared';
import { printInOrder, warn } from '../terminal';

type RewardsOptions = PatchjuryOptions & JudgeFlags & Omit<RewardsRequest, 'judge'>;

const MOST_UNANSWERED = 1024;

export function rewardsCommand(): Command {
  return addModelOptions(addSandboxOptions(new Subcommand('rewards')), ['judge'])
    .description('serve rewards and environments to a trainer: JSON Lines in, JSON Lines out')
    .option('--repo <dir>', 'the repository of the tasks')
    .addOption(options.repos())
    .option('--commands <file>', "each task's setup and test commands; with it, the patches' code is run")
    .option('--jobs <n>', 'how many test runs go side by side (default: one for each core)', wholeNumber(1, 1024))
    .option('--judge-samples <n>', 'how often the reasoning verifier is asked', wholeNumber(1, MOST_SAMPLES))
    .shared('device', 'verifier', 'credit')
    .action((settings: RewardsOptions) =>
      withLab(settings, async (lab) => {
        const { judgeSamples: samples, concurrency } = settings;
        const model = await optionalModel(settings, 'judge');
        const judge = model && { model, samples, concurrency, ...limitsOf(settings) };
        const bridge = await lab.rewards({ ...settings, judge, warn, control: { signal: interruption.signal } });
        await serve(bridge, settings).finally(() => bridge.close());
      }),
    );
}

/** Works on many requests at a time, and answers in the order asked. */
async function serve(bridge: Bridge, { device, verifier, credit }: RewardsOptions): Promise<void> {
  const answerHere = async (row: JsonLine): Promise<string> => JSON.stringify(await bridge.answer(row));
  const threads = new RowThreads({ command: 'rewards', device, verifier, credit }, answerHere);
  await printInOrder(rowsOf('-', { signal: interruption.signal }), MOST_UNANSWERED, async (row) =>
    device !== 'gpu' && bridge.isOnlyComputation(row) ? threads.take(row) : { answer: answerHere(row) },
  ).finally(() => threads.finish());
}
