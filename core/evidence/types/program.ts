import { posix } from 'node:path';
import { ancestorsOf } from '../../patch/safe-path';
import type { Codebase } from '../../repo/codebase';
import { isScript } from '../../repo/imports';

export interface TypesRequest {
  /** By path, each with the paths that its imports lead to. */
  files: Map<string, { text: string; imports: Map<string, string> }>;
  checked: string[];
  isStrict: boolean;
}

export interface TypeFault {
  path: string;
  line: number;
  /** The same before and after, in a file that does not change. */
  key: string;
  message: string;
}

const MOST_FILES = 800;

/** The files to check, with all that they import from the repository. Packages are left out, and their types unknown. */
export function programFor(checked: string[], codebase: Codebase): TypesRequest {
  const files: TypesRequest['files'] = new Map();
  const waiting = new Set(checked);
  for (const path of waiting) {
    const file = codebase.file(path);
    if (!file) continue;
    const imports = new Map<string, string>();
    for (const { from } of file.imports) {
      const target = codebase.resolve(path, from);
      if (target === undefined || !isScript(target) || (waiting.size >= MOST_FILES && !waiting.has(target))) continue;
      waiting.add(target);
      imports.set(from, target);
    }
    files.set(path, { text: file.text, imports });
  }
  const folders = ['', ...ancestorsOf(checked[0] ?? '')];
  const settings = folders.flatMap((folder) => ['tsconfig.base.json', 'tsconfig.json'].map((name) => codebase.file(posix.join(folder, name))?.text ?? ''));
  const strictness = [...settings.join().matchAll(/^[^/\n]*"strict(?:NullChecks)?"\s*:\s*(\w+)/gm)];
  return { files, checked, isStrict: strictness.at(-1)?.[1] === 'true' };
}
