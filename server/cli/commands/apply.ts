import type { Command } from 'commander';
import {
  ConflictError,
  InputError,
  listOf,
  plural,
  type AnswerTests,
  type TestFile,
  type Destination,
  type Preview,
  type WriteResult,
  type WrittenFile,
} from '../../../core';
import { collect, EXIT, print, Subcommand, toSources, withJury, type SharedFlags } from '../shared';
import type { Line } from '../terminal';

interface ApplyOptions extends SharedFlags, Destination {
  file?: string[];
  hunk?: string[];
  dryRun?: boolean;
}

const CHANGE_WORDS = { add: 'added   ', delete: 'deleted ', modify: 'modified' };

const fileLine = ({ change, path }: WrittenFile): Line => ['  ', ['dim', CHANGE_WORDS[change]], ` ${path}`];
const noteLine = (note: string): Line => [['yellow', '!'], ` ${note}`];

function resultText(headline: string, { files, notes }: WriteResult): Line[] {
  return [[['bold', headline]], ...files.map(fileLine), ...notes.map(noteLine)];
}

function testsText({ tests = [], testsOnOffer }: AnswerTests, how: string): Line[] {
  const counted = ({ path, count }: TestFile): string => `${plural(count, 'regression test')} in ${path}`;
  if (testsOnOffer) return [`What you want can be kept as ${listOf(testsOnOffer.map(counted))}. ${how}`];
  return tests.length > 0 ? [`What you want is kept as ${listOf(tests.map(counted))}.`] : [];
}

function appliedText(result: WriteResult): Line[] {
  const { candidate, branch, files } = result;
  const where = branch ? ` to the new branch ${branch.name} (${branch.commit.slice(0, 10)})` : '';
  return [
    ...resultText(`Applied ${candidate}${where}: ${plural(files.length, 'file')} changed.`, result),
    ...testsText(result, `To add ${branch ? 'them, undo this and' : 'them,'} apply again with --with-tests.`),
    [['dim', 'To take it back, run "patchjury undo".']],
  ];
}

function undoneText(result: WriteResult): Line[] {
  const { candidate, branch, files } = result;
  const what = branch
    ? `deleted the branch ${branch.name} (${branch.commit.slice(0, 10)})`
    : `${plural(files.length, 'file')} changed`;
  return resultText(`Undid ${candidate}: ${what}.`, result);
}

function skippedText(result: WriteResult): Line[] {
  return resultText(`Left ${result.candidate} as it is. The next undo goes on to the apply before.`, result);
}

function suggestSkipping(error: unknown): never {
  if (!(error instanceof ConflictError)) throw error;
  throw new ConflictError(`${error.message} To keep this apply and reach the one before, run "patchjury undo --skip".`);
}

function previewText({ canApply, files, conflicts, overlaps, notes, ...tests }: Preview): Line[] {
  return [
    [['bold', canApply ? `This would change ${plural(files.length, 'file')}.` : 'This cannot be applied.']],
    ...files.map(fileLine),
    ...conflicts.map((conflict): Line => [['red', 'x'], ` ${conflict}`]),
    ...overlaps.filter(({ kind }) => kind !== 'conflict').map(({ message }) => noteLine(message)),
    ...notes.map(noteLine),
    ...testsText(tests, 'To add them, use --with-tests.'),
  ];
}

export function applyCommand(): Command {
  return new Subcommand('apply')
    .description('apply a candidate, or parts of several, all or nothing')
    .argument('<candidate...>', 'as for rank')
    .option('--file <path>', 'take only this file, as PATH or CANDIDATE:PATH (repeatable)', collect)
    .option('--hunk <id>', 'take only this hunk, from "patchjury hunks" (repeatable)', collect)
    .option('--branch <name>', 'commit to this new branch, and leave the working tree as it is')
    .option('--message <text>', 'the message of that commit')
    .option('--with-tests', 'also write your answers, and the results that the issue states, as a new test file')
    .option('--dry-run', 'report the files, overlaps and conflicts, and write nothing')
    .shared('repo', 'base', 'format')
    .action((candidates: string[], settings: ApplyOptions) =>
      withJury(settings, async (jury) => {
        const { base, file: files, hunk: hunks, branch, message, withTests } = settings;
        if (message !== undefined && branch === undefined) throw new InputError('--message needs --branch.');
        const [sources, how] = [await toSources(candidates), { base, files, hunks, branch, message, withTests }];
        if (!settings.dryRun) return print(settings, await jury.apply(sources, how), appliedText);
        const preview = await jury.preview(sources, how);
        await print(settings, preview, previewText);
        if (!preview.canApply) process.exitCode = EXIT.badInput;
      }),
    );
}

export function undoCommand(): Command {
  return new Subcommand('undo')
    .description('take back the latest apply, keeping edits made since')
    .option('--skip', 'leave that apply as it is for good, so that the next undo takes back the one before')
    .shared('repo', 'format')
    .action((settings: ApplyOptions & { skip?: boolean }) =>
      withJury(settings, async (jury) => {
        if (settings.skip) await print(settings, await jury.undo({ skip: true }), skippedText);
        else await print(settings, await jury.undo().catch(suggestSkipping), undoneText);
      }),
    );
}
