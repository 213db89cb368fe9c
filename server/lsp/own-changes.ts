import { readFile } from 'node:fs/promises';
import { URI } from 'vscode-uri';
import { decodeProse, decodeSource, type Control, type Jury } from '../../core';
import type { Sheet } from './board';
import { placed } from './finding-text';
import { FolderPaths } from './folder-paths';

/** An open document as it was when a review began. */
export interface OpenFile {
  uri: string;
  version: number;
  text: string;
  /** Typed in since it was opened or saved. */
  isEdited: boolean;
}

/** Reviews the user's own changes in one folder, as the editor has them. */
export async function changeSheets(
  folder: string,
  jury: Jury,
  open: readonly OpenFile[],
  control: Control,
): Promise<Map<string, Sheet>> {
  const paths = await FolderPaths.of(folder, (await jury.describe()).root);
  const unsaved = new Map<string, string>();
  const versions = new Map<string, number>();
  for (const file of open) {
    const path = paths.pathOf(file.uri);
    if (path === undefined || path.startsWith('.git/')) continue;
    versions.set(path, file.version);
    if (await isUnsaved(file)) unsaved.set(path, file.text);
  }

  const sheets = new Map<string, Sheet>();
  for (const finding of (await jury.reviewChanges(unsaved, control)).findings) {
    const uri = paths.uriOf(finding.file);
    const sheet = sheets.get(uri) ?? { folder, findings: [], version: versions.get(finding.file) };
    sheet.findings.push(placed(finding, (file) => paths.uriOf(file)));
    sheets.set(uri, sheet);
  }
  return sheets;
}

/** The protocol does not say. A file that differs only by the editor's decoding must not pass for a changed one. */
async function isUnsaved({ uri, text, isEdited }: OpenFile): Promise<boolean> {
  const bytes = await readFile(URI.parse(uri).fsPath).catch(() => undefined);
  if (!bytes) return isEdited;
  return ![decodeProse, decodeSource].some((decode) => decode(bytes) === decodeProse(Buffer.from(text)));
}
