import * as vscode from 'vscode';
import { candidateUri, distinctCandidates, fileUri, hasFiles, patchUri } from '../../server/protocol';
import type { CandidateFiles } from './candidate-files';
import type { CaseModel } from './case-model';

/** Opens all of a candidate's files in the multi-file diff, or one of them alone. */
export async function openDiff(
  model: CaseModel,
  store: CandidateFiles,
  anyId: string,
  place: { path?: string; line?: number },
): Promise<void> {
  // The findings of identical candidates are on the documents of the first.
  const candidate = distinctCandidates(await model.view()).find((one) => [one.id, ...one.identicalTo].includes(anyId));
  if (!candidate) throw new Error(`${anyId} is not in the current ranking.`);
  const { id } = candidate;
  const { files } = await store.contentOf(candidate);
  const shown = files?.filter(({ path }) => path === (place.path ?? path)) ?? [];
  // Only the patch itself tells of a change of mode or name.
  const isInvisible = shown.length > 0 && shown.every(({ before, after }) => before === after);
  if (!files || !hasFiles(candidate) || isInvisible) {
    await vscode.window.showTextDocument(vscode.Uri.parse(patchUri(id)));
    return;
  }
  const sides = (file: (typeof files)[number]): [vscode.Uri, vscode.Uri] => [
    vscode.Uri.parse(candidateUri({ id, side: 'before', path: file.oldPath })),
    vscode.Uri.parse(candidateUri({ id, side: 'after', path: file.path })),
  ];
  if (place.path === undefined) {
    const resources = files.map((file) => {
      const [before, after] = sides(file);
      return [after, file.before === undefined ? undefined : before, file.after === undefined ? undefined : after];
    });
    await vscode.commands.executeCommand('vscode.changes', id, resources);
    return;
  }
  const only = files.find(({ path }) => path === place.path);
  const selection = place.line ? new vscode.Range(place.line - 1, 0, place.line - 1, 0) : undefined;
  // A diff cannot put the cursor on a line of a deleted file.
  if (only && (only.after !== undefined || !selection))
    await vscode.commands.executeCommand('vscode.diff', ...sides(only), `${only.path} (${id})`, { selection });
  else await vscode.window.showTextDocument(vscode.Uri.parse(fileUri(candidate, place.path)), { selection });
}
