import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { InputError, locateRowReader, type LocateRequest, type PatchjuryOptions } from '../../../core';
import { answerRow, batchRowsOf } from '../batch/batch-row';
import { addAgentOptions, locateFor, type AgentFlags, type Locate } from '../options/locate-agent';
import { localizationText } from '../render/locate-text';
import { control, issueIn, options, print, withPatchjury, type FormatOption } from '../shared';
import { printLines } from '../terminal';

export interface LocatorFlags extends PatchjuryOptions {
  locator?: string;
  encoder?: string;
}

interface LocateOptions extends FormatOption, LocatorFlags, AgentFlags {
  issue?: string;
  repo?: string;
  base?: string;
  batch?: string;
  repos?: string;
}

export function addLocatorOptions(command: Command): Command {
  return command
    .option('--locator <dir>', 'a folder of retrained models to locate with')
    .option('--encoder <name|dir>', 'also compare meanings, with this encoder from the model hub or a folder')
    .addOption(options.device('the models run'));
}

export function modelsOf({ locator, encoder }: LocatorFlags): Pick<LocateRequest, 'model' | 'encoder'> {
  return { model: locator === undefined ? undefined : resolve(locator), encoder };
}

export function locateCommand(): Command {
  const command = new Command('locate')
    .description('find the files, classes and functions that an issue points at, with the reasons')
    .option('--issue <file>', 'the issue, or - for stdin')
    .addOption(options.repo())
    .option('--base <rev>', 'the revision to look in (default: the working tree)')
    .addOption(
      new Option('--batch <file>', 'locate each issue of a JSON Lines file, or - for stdin').conflicts([
        'issue',
        'base',
      ]),
    )
    .addOption(options.repos().conflicts('repo'))
    .addOption(options.format());
  return addAgentOptions(addLocatorOptions(command)).action((settings: LocateOptions) =>
    withPatchjury(settings, async (patchjury) => {
      const locate = await locateFor(patchjury, settings);
      await (settings.batch === undefined
        ? locateIssue(locate, settings)
        : locateBatch(locate, settings.batch, settings));
    }),
  );
}

async function locateIssue(locate: Locate, settings: LocateOptions): Promise<void> {
  const { issue: file, repo = '.', base } = settings;
  if (settings.repos !== undefined) throw new InputError('--repos goes with --batch. For one repository, use --repo.');
  if (file === undefined) throw new InputError('Give the issue with --issue FILE, or --issue - for stdin.');
  const issue = await issueIn(file);
  const request = { issue, issueFile: file === '-' ? undefined : resolve(file), base, ...modelsOf(settings) };
  await print(settings, await locate(resolve(repo), request, control), localizationText);
}

async function locateBatch(locate: Locate, file: string, settings: LocateOptions): Promise<void> {
  const readRow = await locateRowReader(settings.repos, resolve(settings.repo ?? '.'));
  const issueFile = file === '-' ? undefined : resolve(file);
  for await (const row of batchRowsOf(file, control)) {
    const answer = await answerRow(row, async (value, where) => {
      const { folder, request } = await readRow(value, where);
      return locate(folder, { ...request, issueFile, ...modelsOf(settings) }, control);
    });
    // An interruption is not the row's fault.
    control.signal?.throwIfAborted();
    await printLines([answer]);
  }
}
