import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

let packageRoot: string | undefined;

/** A file that ships with the package. The root is searched for, as this code runs both bundled and from source. */
export function assetPath(...segments: string[]): string {
  if (packageRoot === undefined) {
    let folder = __dirname;
    while (!existsSync(join(folder, 'package.json')) && dirname(folder) !== folder) folder = dirname(folder);
    packageRoot = folder;
  }
  return join(packageRoot, ...segments);
}
