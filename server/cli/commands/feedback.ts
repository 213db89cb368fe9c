import { Command, Option } from 'commander';
import { CRITERIA, InputError, listOf, plural, type Criterion, type Verdict } from '../../../core';
import { authorsText, feedbackText } from '../render/feedback-text';
import { options, print, Subcommand, withJury, type SharedFlags } from '../shared';
import { printLines, warn } from '../terminal';
import { wholeNumber } from '../options/numbers';

async function decide(settings: SharedFlags, verb: string, verdict: Verdict): Promise<void> {
  const decided = await withJury(settings, (jury) => jury.decide(verdict));
  const { recorded, subjects, notes } = decided;
  notes.forEach(warn);
  await print(settings, decided, () =>
    recorded ? [`Recorded that you ${verb} ${listOf(subjects, 8)}. No file was changed.`] : [],
  );
}

export function chooseCommand(): Command {
  return new Subcommand('choose')
    .description('record which ranked candidate you prefer, and change no file')
    .argument('<candidate>', 'its id in a recent ranking')
    .option('--also', 'say that it is right too, and leave your choice as it is')
    .shared('repo', 'format')
    .action((id: string, settings: SharedFlags & { also?: boolean }) =>
      settings.also
        ? decide(settings, 'found also right', { kind: 'also-right', id })
        : decide(settings, 'chose', { kind: 'choose', id }),
    );
}

export function rejectCommand(): Command {
  return new Subcommand('reject')
    .description('record that you do not want some ranked candidates, and change no file')
    .argument('[candidates...]', 'their ids in a recent ranking')
    .option('--all', 'reject every candidate of the last ranking')
    .addOption(new Option('--reason <criterion>', 'what is wrong with them').choices(CRITERIA))
    .shared('repo', 'format')
    .action((ids: string[], settings: SharedFlags & { all?: boolean; reason?: Criterion }) => {
      const { all = false, reason: criterion } = settings;
      if (all === ids.length > 0) throw new InputError('Either name the candidates to reject, or use --all.');
      return decide(settings, 'rejected', all ? { kind: 'reject-all', criterion } : { kind: 'reject', ids, criterion });
    });
}

export function feedbackCommand(): Command {
  const command = new Command('feedback').description('view, turn off or delete the record of your decisions');
  const add = (name: string, description: string, isDefault = false): Command =>
    command.command(name, { isDefault }).description(description).addOption(options.repo());

  add('list', 'show the latest decisions, and what became of each accepted patch', true)
    .option('-n, --limit <number>', 'how many', wholeNumber(0), 20)
    .addOption(options.format())
    .action(async (settings: SharedFlags & { limit: number }) => {
      const view = await withJury(settings, (jury) => jury.decisions(settings.limit));
      view.notes.forEach(warn);
      await print(settings, view, feedbackText);
    });
  add('authors', 'show which agent wins here: how often each was chosen, passed and survived')
    .addOption(options.format())
    .action(async (settings: SharedFlags) => {
      await print(settings, { authors: await withJury(settings, (jury) => jury.list('authors')) }, authorsText);
    });
  for (const state of ['on', 'off']) {
    add(state, `turn recording ${state} in this repository`).action(async (settings: SharedFlags) => {
      await withJury(settings, (jury) => jury.editDecisions({ recording: state === 'on' }));
      await printLines([`Recording is ${state}.`]);
    });
  }
  add('withdraw <id>', 'take back one decision, and change no file').action(async (id: string, flags: SharedFlags) => {
    await withJury(flags, (jury) => jury.editDecisions({ withdraw: id }));
    await printLines([`Withdrew ${id}.`]);
  });
  add('delete', 'delete every decision and answer, with its issue and patches')
    .option('--yes', 'confirm, as it cannot be undone')
    .action(async (settings: SharedFlags & { yes?: boolean }) => {
      if (!settings.yes)
        throw new InputError(
          'This deletes every recorded decision and answer for good, with the cases that they were made in. Add --yes to go ahead.',
        );
      const count = await withJury(settings, (jury) => jury.editDecisions({ deleteAll: true }, warn));
      await printLines([`Deleted ${plural(count, 'decision')}.`]);
    });
  return command;
}
