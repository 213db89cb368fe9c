import type { Command } from 'commander';
import type { CandidatePieces } from '../../../core';
import { print, Subcommand, toSources, withJury, type SharedFlags } from '../shared';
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
  return new Subcommand('hunks')
    .description('list the files and hunks of candidates, with the ids that "apply --hunk" takes')
    .argument('<candidate...>', 'as for rank')
    .shared('repo', 'base', 'format')
    .action((names: string[], settings: SharedFlags) =>
      withJury(settings, async (jury) => {
        const candidates = await jury.pieces(await toSources(names), settings.base);
        await print(settings, { candidates }, () => candidates.flatMap(piecesText));
      }),
    );
}
