import { symbolsOf, type CodeSymbol } from '../../locate/symbols';
import { roleOf } from '../../patch/file-roles';
import { Codebase } from '../../repo/codebase';
import type { LinedText } from '../../repo/syntax-tree';
import { InputError } from '../../support/errors';
import type { ReviewTools } from '../review/inspect';
import { linesOf } from '../review/lines';
import { withoutSecrets } from '../review/rules/secret';
import { CodeReader } from './code-reader';
import type { Entrant } from './judgement';

interface Definition {
  path: string;
  symbol: CodeSymbol;
  text: string;
}

const CALL = /([\p{L}_$][\p{L}\d_$]*)\s*\(/gu;
const MOST_NAMES = 40;
/** A name that more files define or use cannot be told from its namesakes by reading. */
const MOST_FILES_A_NAME = 30;
const MOST_NAMESAKES = 2;

/** The code around some patches as it was before them: the functions that they change, and those that these call. */
export class Surroundings {
  private readonly reader = new CodeReader();
  private readonly outlines = new Map<string, Promise<Definition[]>>();

  constructor(private readonly tools: ReviewTools) {}

  /** As many whole functions as fit, the nearest to the edits first. */
  async text(entrants: readonly Entrant[], room: number): Promise<string> {
    const [enclosing, edited] = [new Set<Definition>(), [] as { entrant: Entrant; path: string; text: string }[]];
    for (const entrant of entrants) {
      for (const file of entrant.patch.files.filter((one) => roleOf(one) === 'source')) {
        const changed = linesOf(file.path, file.hunks)
          .flat()
          .filter(({ kind }) => kind !== ' ');
        edited.push({ entrant, path: file.oldPath, text: changed.map(({ text }) => text).join('\n') });
        for (const one of await this.functionsIn(entrant, file.oldPath)) {
          // A line that is added after a function's last has the number of the line that follows it.
          const holds = changed.some(
            ({ kind, oldNumber, text }) =>
              one.symbol.line <= oldNumber &&
              oldNumber <= one.symbol.end_line + Number(kind === '+' && /^\s/.test(text)),
          );
          if (holds) enclosing.add(one);
        }
      }
    }
    const within = edited.map((edit) => {
      const own = [...enclosing].filter(({ path }) => path === edit.path);
      return { ...edit, text: own.map(({ text }) => text).join('\n') };
    });
    const shown = new Set(enclosing);
    const seen = new Set<string>();
    for (const { entrant, path, text } of [...edited, ...within]) {
      for (const [, name = ''] of text.matchAll(CALL)) {
        if (seen.size >= MOST_NAMES || seen.size === seen.add(name).size) continue;
        for (const one of await this.definitionsOf(name, entrant, path)) shown.add(one);
      }
    }
    let left = room;
    const parts = [...shown].map(({ path, symbol, text }) => `${path}:${symbol.line}\n${text}`);
    return withoutSecrets(parts.filter(({ length }) => length <= left && (left -= length) >= 0).join('\n\n'));
  }

  private async definitionsOf(name: string, entrant: Entrant, from: string): Promise<Definition[]> {
    const named = async (path: string): Promise<Definition[]> =>
      (await this.functionsIn(entrant, path)).filter(({ symbol }) => symbol.function_name === name);
    let found = await named(from);
    const { root, commit = 'HEAD' } = entrant.fitted?.base.origin ?? {};
    const code = found.length > 0 || !root ? undefined : await this.tools.sources.read(root, commit).catch(() => '');
    if (typeof code === 'object') {
      const defines = new RegExp(`\\b(def|function|func|fn|const)\\b[^=\\n]{0,60}\\b${name.replaceAll('$', '\\$')}\\b`);
      const files = new Codebase(code, [])
        .filesWith(name, from)
        .filter(({ path, text }) => roleOf({ path, kind: 'modify' }) === 'source' && defines.test(text));
      if (files.length <= MOST_FILES_A_NAME) found = (await Promise.all(files.map(({ path }) => named(path)))).flat();
    }
    return found.length <= MOST_NAMESAKES ? found : [];
  }

  private functionsIn({ fitted }: Entrant, path: string): Promise<Definition[]> {
    if (!fitted) return Promise.resolve([]);
    const read = async (source: LinedText): Promise<Definition[]> =>
      ((await symbolsOf(this.tools.syntax, path, source.text)) ?? [])
        .filter(({ function_name }) => function_name !== undefined)
        .map((symbol) => {
          const text = source.text
            .split('\n')
            .slice(symbol.line - 1, symbol.end_line)
            .join('\n');
          return { path, symbol, text };
        });
    const key = `${fitted.base.origin.commit ?? ''} ${path}`;
    const outline =
      this.outlines.get(key) ??
      this.reader.text({ ...fitted, changes: [] }, path).then(read, (error: unknown) => {
        // The file is new, or may not be read.
        if (error instanceof InputError) return [];
        throw error;
      });
    this.outlines.set(key, outline);
    return outline;
  }
}
