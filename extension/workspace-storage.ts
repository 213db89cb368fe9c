import type * as vscode from 'vscode';

/**
 * The same folder in every window of a workspace. A remote window is given a numbered one while another holds the
 * first, as the old one may still do after a reload, and the cases kept there would seem lost.
 */
export function workspaceStorageOf({ storageUri }: vscode.ExtensionContext): vscode.Uri | undefined {
  return storageUri?.with({ path: storageUri.path.replace(/(?<=\w)-[1-9](?=\/[^/]+$)/, '') });
}
