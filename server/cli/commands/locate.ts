import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { InputError, type PatchjuryOptions } from '../../../core';
import type { Lab } from '../../../lab';
import { answerRow, batchRowsOf } from '../batch/batch-row';
import { addAgentOptions, agentOf, type AgentFlags } from '../options/locate-agent';
import { addExampleOptions, exampleOptionsOf, type ProbeFlags } from '../options/probe-options';
import { localizationText } from '../render/locate-text';
import { control, issueIn, options, print, withJury, withLab, type SharedFlags } from '../shared';
import { printLines } from '../terminal';

export interface LocatorFlags extends PatchjuryOptions {
  locator?: string;
  encoder?: string;
}

interface LocateOptions extends SharedFlags, LocatorFlags, AgentFlags, ProbeFlags {
  issue?: string;
  batch?: string;
  repos?: string;
}

export function addLocatorOptions(command: Command): Command {
  return command
    .option('--locator <dir>', 'a folder of retrained models to locate with')
    .option('--encoder <name|dir>', 'also compare meanings, with this encoder from the model hub or a folder')
    .addOption(options.device('the models run'));
}

export function modelsOf({ locator, encoder }: LocatorFlags): { model?: string; encoder?: string } {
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
  return addAgentOptions(addExampleOptions(addLocatorOptions(command))).action((settings: LocateOptions) =>
    settings.batch === undefined ? locateIssue(settings) : withLab(settings, (lab) => locateBatch(lab, settings)),
  );
}

async function locateIssue(settings: LocateOptions): Promise<void> {
  const { issue: file, base } = settings;
  const agent = await agentOf(settings);
  if (settings.repos !== undefined) throw new InputError('--repos goes with --batch. For one repository, use --repo.');
  if (file === undefined) throw new InputError('Give the issue with --issue FILE, or --issue - for stdin.');
  const [issue, issueFile] = [await issueIn(file), file === '-' ? undefined : resolve(file)];
  const request = { issue, issueFile, base, agent, probe: await exampleOptionsOf(settings), ...modelsOf(settings) };
  await print(settings, await withJury(settings, (jury) => jury.locate(request, control)), localizationText);
}

async function locateBatch(lab: Lab, settings: LocateOptions): Promise<void> {
  const { batch: file = '-', repos, repo = '.' } = settings;
  const shared = { issueFile: file === '-' ? undefined : resolve(file), ...modelsOf(settings) };
  const agent = await agentOf(settings);
  const probe = await exampleOptionsOf(settings);
  const locate = await lab.rowLocator({ repos, folder: resolve(repo), agent, probe, ...shared }, control);
  for await (const row of batchRowsOf(file, control)) {
    const answer = await answerRow(row, locate);
    // An interruption is not the row's fault.
    control.signal?.throwIfAborted();
    await printLines([answer]);
  }
}
