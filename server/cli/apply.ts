import { Command } from 'commander';
import { plural, type WriteResult } from '../../core';
import { openWorkspace, options, print, toSource, withPatchjury, type FormatOption } from './shared';
import type { Line } from './terminal';

interface ApplyOptions extends FormatOption {
  repo?: string;
  base?: string;
}

const CHANGE_WORDS = { add: 'added   ', delete: 'deleted ', modify: 'modified' };

function resultText(verb: string, { candidate, files, notes }: WriteResult): Line[] {
  return [
    [['bold', `${verb} ${candidate}: ${plural(files.length, 'file')} changed.`]],
    ...files.map(({ change, path }): Line => ['  ', ['dim', CHANGE_WORDS[change]], ` ${path}`]),
    ...notes.map((note): Line => [['yellow', '!'], ` ${note}`]),
  ];
}

export function applyCommand(): Command {
  return new Command('apply')
    .description('apply one candidate to the working tree, all or nothing')
    .argument('<candidate>', 'as for rank')
    .addOption(options.repo())
    .addOption(options.base())
    .addOption(options.format())
    .action((candidate: string, settings: ApplyOptions) =>
      withPatchjury({}, async (patchjury) => {
        const workspace = await openWorkspace(patchjury, settings.repo);
        const result = await workspace.apply(await toSource(candidate), settings.base);
        await print(settings, result, () => [
          ...resultText('Applied', result),
          [['dim', 'To take it back, run "patchjury undo".']],
        ]);
      }),
    );
}

export function undoCommand(): Command {
  return new Command('undo')
    .description('take back the latest apply, keeping edits made since')
    .addOption(options.repo())
    .addOption(options.format())
    .action((settings: ApplyOptions) =>
      withPatchjury({}, async (patchjury) => {
        const result = await (await openWorkspace(patchjury, settings.repo)).undo();
        await print(settings, result, () => resultText('Undid', result));
      }),
    );
}
