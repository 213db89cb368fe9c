import { Command, Option } from 'commander';
import { CRITERIA, InputError, listOf, plural, type Criterion, type Decided, type Workspace } from '../../../core';
import { feedbackText } from '../render/feedback-text';
import { openWorkspace, options, print, withPatchjury, type FormatOption } from '../shared';
import { printLines, warn } from '../terminal';
import { wholeNumber } from '../options/numbers';

interface DecisionOptions extends FormatOption {
  repo?: string;
}

function inWorkspace(repo: string | undefined, work: (workspace: Workspace) => Promise<void>): Promise<void> {
  return withPatchjury({}, async (patchjury) => work(await openWorkspace(patchjury, repo)));
}

export async function tellOfRecording({ feedback }: Workspace): Promise<void> {
  const notice = await feedback.takeNotice();
  if (notice) warn(`${notice} "patchjury feedback" shows it, and can turn it off or delete it.`);
}

async function report(workspace: Workspace, settings: FormatOption, verb: string, decided: Decided): Promise<void> {
  const { recorded, subjects, notes } = decided;
  notes.forEach(warn);
  await print(settings, decided, () =>
    recorded ? [`Recorded that you ${verb} ${listOf(subjects, 8)}. No file was changed.`] : [],
  );
  await tellOfRecording(workspace);
}

export function chooseCommand(): Command {
  return new Command('choose')
    .description('record which candidate of the last ranking you prefer, and change no file')
    .argument('<candidate>', 'its id in the last ranking')
    .addOption(options.repo())
    .addOption(options.format())
    .action((id: string, settings: DecisionOptions) =>
      inWorkspace(settings.repo, async (workspace) =>
        report(workspace, settings, 'chose', await workspace.decider().choose(id)),
      ),
    );
}

export function rejectCommand(): Command {
  return new Command('reject')
    .description('record that you do not want some candidates of the last ranking, and change no file')
    .argument('[candidates...]', 'their ids in the last ranking')
    .option('--all', 'reject every candidate')
    .addOption(new Option('--reason <criterion>', 'what is wrong with them').choices(CRITERIA))
    .addOption(options.repo())
    .addOption(options.format())
    .action(
      (ids: string[], { all = false, reason, ...settings }: DecisionOptions & { all?: boolean; reason?: Criterion }) =>
        inWorkspace(settings.repo, async (workspace) => {
          if (all === ids.length > 0) throw new InputError('Either name the candidates to reject, or use --all.');
          const decider = workspace.decider();
          await report(
            workspace,
            settings,
            'rejected',
            await (all ? decider.rejectAll(reason) : decider.reject(ids, reason)),
          );
        }),
    );
}

export function feedbackCommand(): Command {
  const command = new Command('feedback').description('view, turn off or delete the record of your decisions');
  const add = (name: string, description: string, isDefault = false): Command =>
    command.command(name, { isDefault }).description(description).addOption(options.repo());

  add('list', 'show the latest decisions, and what became of each accepted patch', true)
    .option('-n, --limit <number>', 'how many', wholeNumber(0), 20)
    .addOption(options.format())
    .action((settings: DecisionOptions & { limit: number }) =>
      inWorkspace(settings.repo, async ({ feedback }) => {
        const view = await feedback.view(settings);
        view.notes.forEach(warn);
        await print(settings, view, feedbackText);
      }),
    );
  for (const state of ['on', 'off']) {
    add(state, `turn recording ${state} in this repository`).action(({ repo }: DecisionOptions) =>
      inWorkspace(repo, async ({ feedback }) => {
        await feedback.turn(state === 'on');
        await printLines([`Recording is ${state}.`]);
      }),
    );
  }
  add('withdraw <id>', 'take back one decision, and change no file').action((id: string, { repo }: DecisionOptions) =>
    inWorkspace(repo, async ({ feedback }) => {
      await feedback.withdraw(id);
      await printLines([`Withdrew ${id}.`]);
    }),
  );
  add('delete', 'delete every decision, with its issue and patches')
    .option('--yes', 'confirm, as it cannot be undone')
    .action(({ repo, yes }: DecisionOptions & { yes?: boolean }) =>
      inWorkspace(repo, async ({ feedback }) => {
        if (!yes) throw new InputError('This deletes every recorded decision for good. Add --yes to go ahead.');
        await printLines([`Deleted ${plural(await feedback.deleteAll(warn), 'decision')}.`]);
      }),
    );
  return command;
}
