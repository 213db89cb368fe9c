import { realpath } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { URI } from 'vscode-uri';

/** Turns a repository's paths into the editor's URIs and back. Git follows links to a folder, and an editor does not. */
export class FolderPaths {
  private constructor(
    private readonly folder: string,
    private readonly realFolder: string,
    private readonly root: string,
  ) {}

  /** Outside a repository the root is the folder as the editor names it, which may be through a link. */
  static async of(folder: string, root: string): Promise<FolderPaths> {
    return new FolderPaths(folder, await realpath(folder), await realpath(root));
  }

  uriOf(path: string): string {
    return URI.file(rebased(join(this.root, path), this.realFolder, this.folder)).toString();
  }

  /** Absent for a document that is not in the repository. */
  pathOf(uri: string): string | undefined {
    const { scheme, fsPath } = URI.parse(uri);
    if (scheme !== 'file') return undefined;
    return below(this.root, rebased(fsPath, this.folder, this.realFolder))?.replaceAll(sep, '/');
  }
}

function below(folder: string, path: string): string | undefined {
  const rest = relative(folder, path);
  return rest.split(sep)[0] === '..' || isAbsolute(rest) ? undefined : rest;
}

function rebased(path: string, from: string, to: string): string {
  const rest = below(from, path);
  return rest === undefined ? path : join(to, rest);
}
