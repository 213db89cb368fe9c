import { Command } from 'commander';
import type { CandidatePieces } from '../../../core';
import { options, print, toSources, withJury, type FormatOption } from '../shared';
import type { Line } from '../terminal';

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

export function hunksCommand(): Command {
  return new Command('hunks')
    .description('list the files and hunks of candidates, with the ids that "apply --hunk" takes')
    .argument('<candidate...>', 'as for rank')
    .addOption(options.repo())
    .addOption(options.base())
    .addOption(options.format())
    .action((names: string[], settings: FormatOption & { repo?: string; base?: string }) =>
      withJury(settings, async (jury) => {
        const candidates = await jury.pieces(await toSources(names), settings.base);
        await print(settings, { candidates }, () => candidates.flatMap(piecesText));
      }),
    );
}
