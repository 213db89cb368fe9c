import type { Command } from 'vscode-languageserver';
import { clutterOf, cutsOf, plural, type Finding, type Fix } from '../../core';
import type { Commands } from '../protocol';
import type { Sheet } from './board';
import type { PlacedFinding } from './finding-text';

/** Something to do about a finding or, without one, about the whole document. */
export interface Action {
  command: Command;
  finding?: PlacedFinding;
  isFix?: boolean;
}

function command<Name extends keyof Commands>(title: string, name: Name, argument: Commands[Name]): Command {
  return { title, command: name, arguments: [argument] };
}

/** Lenses and code actions are both made from this list, because diff editors show no lenses. */
export function actionsOf(uri: string, sheet: Sheet): Action[] {
  const { folder, findings, candidate } = sheet;
  const drop = (title: string, some: readonly Finding[]): Command[] =>
    candidate ? dropFromCandidate(title, some, sheet) : deleteFromFile(title, some, uri, sheet);

  const forFindings = findings.flatMap((finding): Action[] => [
    ...(finding.fix ? drop(titleOf(finding.fix), [finding]) : []).map((one) => ({
      command: one,
      finding,
      isFix: true,
    })),
    {
      command: command(`Dismiss ${finding.rule}`, 'patchjury.server.dismiss', {
        folder,
        fingerprint: finding.fingerprint,
      }),
      finding,
    },
  ]);
  const clutter = candidate ? clutterOf(candidate.findings) : clutterOf(findings).filter(deletesLines);
  const scope = candidate ? '' : ' in this file';
  const forDocument = [
    ...(clutter.length ? drop(`Drop all clutter${scope} (${plural(clutter.length, 'finding')})`, clutter) : []),
    ...(candidate?.isRevised
      ? [
          command('Revert edits to this candidate', 'patchjury.server.revert', {
            folder,
            ids: [candidate.id, ...candidate.identicalTo],
          }),
        ]
      : []),
  ];
  return [...forFindings, ...forDocument.map((one) => ({ command: one }))];
}

function titleOf(fix: Fix): string {
  if (fix.kind === 'drop-lines') return fix.line === fix.endLine ? 'Drop this line' : 'Drop these lines';
  return fix.kind === 'drop-file' ? 'Drop this file' : 'Drop this hunk';
}

function deletesLines({ fix }: Finding): boolean {
  return fix?.kind === 'drop-lines';
}

function dropFromCandidate(title: string, findings: readonly Finding[], { folder, candidate }: Sheet): Command[] {
  const cuts = cutsOf(findings);
  const dropped = new Set(cuts.filter(({ fix }) => fix.kind === 'drop-file').map(({ file }) => file));
  if (!candidate?.hash || candidate.files.every(({ path }) => dropped.has(path))) return [];
  const [first, second] = findings;
  const step = first && !second ? `Dropped ${first.rule} from ${first.file}` : 'Dropped all clutter';
  const argument = { folder, id: candidate.id, hash: candidate.hash, title: step, revision: { cuts } };
  return [command(title, 'patchjury.server.revise', argument)];
}

/** The user's own files only ever lose lines, in the editor, where it can be undone. */
function deleteFromFile(title: string, findings: readonly Finding[], uri: string, { version }: Sheet): Command[] {
  const lines = findings.flatMap(({ fix }) =>
    fix?.kind === 'drop-lines' ? [{ line: fix.line, endLine: fix.endLine }] : [],
  );
  if (version === undefined || lines.length === 0) return [];
  return [command(title, 'patchjury.server.deleteLines', { uri, version, lines })];
}
