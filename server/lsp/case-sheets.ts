import { onPatchLines, type CaseView, type Jury } from '../../core';
import { distinctCandidates, fileUri, hasFiles, patchUri } from '../protocol';
import type { Sheet } from './board';
import { FolderPaths } from './folder-paths';
import { placed } from './finding-text';

/** The findings of a case, on the documents of its candidates. */
export async function caseSheets(folder: string, view: CaseView, jury: Jury): Promise<Map<string, Sheet>> {
  const paths = await FolderPaths.of(folder, view.root);
  const sheets = new Map<string, Sheet>();
  const distinct = new Set(distinctCandidates(view));
  for (const candidate of view.ranking?.candidates ?? []) {
    const { id, findings } = candidate;
    const isRepeat = !distinct.has(candidate);
    if (!hasFiles(candidate)) {
      if (findings.length === 0) continue;
      const moved = onPatchLines((await jury.content(id)).patch, findings);
      const onPatch = moved.map((finding) => placed(finding, (file) => paths.uriOf(file)));
      sheets.set(patchUri(id), { folder, findings: onPatch, isRepeat });
      continue;
    }
    // A finding in a file that the candidate leaves alone, such as a caller that no longer compiles, is still its own.
    const uriOf = (path: string): string => fileUri(candidate, path);
    const shown = { ...candidate, isRevised: view.revised.some((one) => one.id === id) };
    for (const file of new Set([...candidate.files.map(({ path }) => path), ...findings.map(({ file }) => file)])) {
      const own = findings.filter((finding) => finding.file === file).map((finding) => placed(finding, uriOf));
      sheets.set(uriOf(file), { folder, findings: own, candidate: shown, isRepeat });
    }
  }
  return sheets;
}
