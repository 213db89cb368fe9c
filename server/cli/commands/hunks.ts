import { Command } from 'commander';
import { InputError, listOf, type CandidatePieces, type Choice, type Chosen, type Workspace } from '../../../core';
import { openWorkspace, options, print, toSource, withPatchjury, type FormatOption } from '../shared';
import type { Line } from '../terminal';

export interface PieceOptions {
  base?: string;
  file?: string[];
  hunk?: string[];
}

function piecesText({ candidate, files }: CandidatePieces): Line[] {
  // A tab would be shown as an escape.
  const code = (sign: string, line: string): string => `      ${sign}${line.replaceAll('\t', '    ')}`;
  return [
    [['bold', candidate]],
    ...files.flatMap(({ path, hunks }): Line[] => [
      `  ${path}`,
      ...hunks.flatMap(({ id, title, removed, added }): Line[] => [
        ['    ', ['yellow', id], ' ', ['dim', title]],
        ...removed.map((line): Line => [['red', code('-', line)]]),
        ...added.map((line): Line => [['green', code('+', line)]]),
      ]),
    ]),
  ];
}

/** Gives each `--file` and `--hunk` to the candidate that it belongs to. */
export async function chosenBy(
  workspace: Workspace,
  candidates: readonly string[],
  { base, file: files = [], hunk: hunks = [] }: PieceOptions,
): Promise<Chosen[]> {
  const all: Chosen[] = [];
  for (const candidate of new Set(candidates)) all.push(await workspace.toChosen(await toSource(candidate), base));
  if (files.length + hunks.length === 0) return all;

  const offers = await Promise.all(
    all.map(async (chosen) => {
      const choice: Required<Omit<Choice, 'candidate'>> = { files: [], hunks: [] };
      return { ...(await workspace.piecesOf(chosen)), chosen, choice };
    }),
  );
  for (const id of hunks) {
    const owners = offers.filter((offer) => offer.files.some((file) => file.hunks.some((hunk) => hunk.id === id)));
    if (owners.length === 0)
      throw new InputError(`There is no hunk ${id} in ${listOf(candidates)}. "patchjury hunks" lists them.`);
    for (const { choice } of owners) choice.hunks.push(id);
  }
  for (const given of files) {
    const owners = offers.flatMap((offer) => {
      const name = (given.startsWith(`${offer.candidate}:`) ? given.slice(offer.candidate.length + 1) : given).replace(
        /^\.\//,
        '',
      );
      return offer.files.some(({ path, oldPath }) => name === path || name === oldPath) ? [{ ...offer, name }] : [];
    });
    const [owner] = owners;
    if (!owner)
      throw new InputError(
        `${given} is not changed by ${listOf(candidates)}. Give its path from the top of the repository.`,
      );
    if (owners.length > 1) {
      const names = listOf(owners.map(({ candidate }) => candidate));
      throw new InputError(`${given} is changed by ${names}. Say whose, as in --file ${owner.candidate}:${given}.`);
    }
    owner.choice.files.push(owner.name);
  }
  return offers.map(({ chosen, choice }) => ({ ...chosen, ...choice }));
}

export function hunksCommand(): Command {
  return new Command('hunks')
    .description('list the files and hunks of candidates, with the ids that "apply --hunk" takes')
    .argument('<candidate...>', 'as for rank')
    .addOption(options.repo())
    .addOption(options.base())
    .addOption(options.format())
    .action((names: string[], settings: FormatOption & { repo?: string; base?: string }) =>
      withPatchjury({}, async (patchjury) => {
        const workspace = await openWorkspace(patchjury, settings.repo);
        const chosen = await chosenBy(workspace, names, settings);
        const candidates = await Promise.all(chosen.map((one) => workspace.piecesOf(one)));
        await print(settings, { candidates }, () => candidates.flatMap(piecesText));
      }),
    );
}
