import { Command } from 'commander';
import { InputError, readProbe } from '../../../core';
import { runningOf } from '../options/probe-options';
import { addSandboxOptions, type TrialFlags } from '../options/trial-options';
import { probeText } from '../render/probe-text';
import { questionsText } from '../render/questions-text';
import { nextStepText, rankingText } from '../render/ranking-text';
import { printReport, reportFormat, type ReportOptions } from '../report';
import { control, options, print, toSources, withJury, type SharedFlags } from '../shared';

export function probeCommand(): Command {
  return addSandboxOptions(new Command('probe'))
    .description('run a script on the base and on each candidate, and show what each statement does')
    .argument('<file>', 'Python, JavaScript, TypeScript, Go or shell, by its ending')
    .argument('[candidates...]', 'as for rank')
    .addOption(options.repo())
    .addOption(options.base())
    .option('--setup <command>', 'run this first in each checkout, to build or install. It can download packages')
    .option('--timeout <seconds>', 'the time limit for --setup (default: 600)')
    .option('--serial', 'run one candidate at a time, for code that shares a database or the like')
    .addOption(options.format())
    .action(async (name: string, given: string[], flags: SharedFlags & TrialFlags) => {
      const request = {
        ...runningOf(flags),
        file: await readProbe(name),
        candidates: await toSources(given),
        base: flags.base,
      };
      const rows = await withJury(flags, (jury) => jury.probe(request, control));
      await print(flags, { rows }, probeText);
      const texts = rows.flatMap(({ base, outcomes }) => [base, ...Object.values(outcomes)]);
      if (texts[0] && texts.every((text) => text.startsWith('could not run: ')))
        throw new InputError(`${name} ${texts[0]}`);
    });
}

export function answerCommand(): Command {
  return new Command('answer')
    .description('say which outcome you want, and see the ranking again. Nothing runs')
    .argument('<question>', 'its id in a ranking, such as q1')
    .argument('[option]', "an option's number, none if no option is what you want, or any if it does not matter")
    .option('--withdraw', 'take your answer back')
    .addOption(options.repo())
    .addOption(reportFormat())
    .action(async (question: string, option: string | undefined, flags: ReportOptions & { withdraw?: true }) => {
      if ((option === undefined) !== !!flags.withdraw)
        throw new InputError('Either give an option, or use --withdraw.');
      const ranking = await withJury(flags, (jury) => jury.answer(question, option ?? null));
      await printReport(flags, ranking, () => [
        ...rankingText(ranking),
        ...questionsText(ranking, true, flags.repo),
        ...nextStepText(ranking, flags.repo),
      ]);
    });
}
