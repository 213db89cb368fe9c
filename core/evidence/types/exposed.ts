import { languageOf } from '../../patch/file-roles';
import type { Codebase } from '../../repo/codebase';
import { isCallable } from '../../repo/definitions';
import { usesOf } from '../../repo/references';
import { fieldOf } from '../../repo/syntax-tree';
import { changedSymbols, type ChangedSymbol } from '../review/changed-symbols';
import type { ReviewedFile } from '../review/reviewed-file';

const MOST = { symbols: 20, files: 25 };

/** A changed definition, with the TypeScript files that use it and that the patch leaves alone. */
export interface Exposed {
  symbol: ChangedSymbol;
  users: string[];
}

export function exposedBy(files: readonly ReviewedFile[], codebase: Codebase): Exposed[] {
  const typed = files.filter(({ role, language }) => role === 'source' && language === 'typescript');
  const symbols = typed.flatMap(changedSymbols).filter((one) => one.before.length > 0 && mayChangeType(one));
  const taken = new Set<string>();
  return symbols.slice(0, MOST.symbols).flatMap((symbol) => {
    const { file, name, owner } = symbol;
    const uses = usesOf({ path: file.oldPath, name, owner }, codebase.untouched);
    const users = [...new Set(uses.map((use) => use.file.path))].filter(
      (path) => languageOf(path) === 'typescript' && !codebase.changes(path) && (taken.size < MOST.files || taken.has(path)) && taken.add(path),
    );
    return users.length > 0 ? { symbol, users } : [];
  });
}

/** An edit inside a function that declares its result cannot. */
function mayChangeType({ file, before, after }: ChangedSymbol): boolean {
  const [then, now] = [before, after].map((side, at) => {
    const tree = (at === 0 ? file.before : file.after)?.tree;
    const heads = side.map(({ node, callable }) =>
      callable && isCallable(callable) && fieldOf(callable, 'return_type')
        ? tree?.source.text.slice(node.start, fieldOf(callable, 'body')?.start)
        : tree?.textOf(node),
    );
    return heads.join();
  });
  return then !== now;
}
