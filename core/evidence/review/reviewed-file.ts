import { collect } from '../../agreement/bags';
import { languageOf, roleOf, type FileRole } from '../../patch/file-roles';
import { isBinary } from '../../patch/from-changes';
import { SYMLINK, type FilePatch, type Patch } from '../../patch/model';
import type { FileChange, FileState } from '../../patch/tree';
import type { LineRange, SyntaxFault, SyntaxReader } from '../../repo/syntax';
import { LinedText, type SyntaxTree } from '../../repo/syntax-tree';
import { decodeFile, readable, withoutBom } from '../../support/text';
import { linesOf, maskFromTree, runsOf, type Line, type Run } from './lines';
import { syntaxVerdict, type Side } from './syntax/verdict';

export interface ReviewedFile extends Pick<FilePatch, 'path' | 'oldPath' | 'kind'> {
  role: FileRole;
  language: string | undefined;
  hunks: Line[][];
  runs: Run[];
  added: Line[];
  removed: Line[];
  /** Absent on a side where the file does not exist, and when only the patch text is at hand. */
  before?: Side;
  after?: Side;
  /** Why its syntax was not checked. */
  parseFailure?: string;
  /** A syntax error in a file that had none. */
  fault?: SyntaxFault;
}

// Bounds the time that one huge patch can take.
const MOST_LINES_IN_A_FILE = 20_000;
const DECORATORS = 3;
const MINIFIED = { bytes: 20_000, meanLine: 500 };

/** Reads a patch for review: from its text, and from syntax trees where `changes` has the files. */
export function reviewedFiles(
  patch: Patch,
  changes: readonly FileChange[] | undefined,
  syntax: SyntaxReader,
): Promise<ReviewedFile[]> {
  const byPath = new Map(changes?.map((change) => [change.path, change]));
  return Promise.all(
    patch.files.map(async (filePatch) => {
      const file = fromText(filePatch);
      const [before, after] = [byPath.get(file.oldPath)?.before, byPath.get(file.path)?.after];
      if (file.language && [before, after].some(isMinified)) file.role = 'generated';
      if (file.role === 'generated' || !(before ?? after)) return file;
      const focus = (start: 'line' | 'oldLine', side: 'added' | 'removed'): LineRange[] =>
        file.runs.map((run) => {
          const { length } = run[side];
          // A decorator is part of the definition below it.
          const reach = [...run.added, ...run.removed].some(({ code }) => /^\s*@/.test(code)) ? DECORATORS : 0;
          return length ? [run[start], run[start] + length - 1 + reach] : [run[start] - 1, run[start] + reach];
        });
      [file.before, file.after] = await Promise.all([
        readSide(file, file.oldPath, before, focus('oldLine', 'removed'), syntax),
        readSide(file, file.path, after, focus('line', 'added'), syntax),
      ]);
      if (file.before?.tree) maskFromTree(file.removed, file.before.tree, 'oldNumber');
      if (file.after?.tree) maskFromTree(file.added, file.after.tree, 'number');
      const { fault, doubtAt } = file.after ? await syntaxVerdict(file.path, file.before, file.after, syntax) : {};
      if (fault?.wasSound) file.fault = fault;
      if (doubtAt !== undefined)
        file.parseFailure ??= `line ${doubtAt} looks wrong, and no parser for its language is installed`;
      return file;
    }),
  );
}

function isMinified(state: FileState | undefined): boolean {
  if (!state || state.content.length < MINIFIED.bytes) return false;
  const { content } = state;
  const fewestLines = content.length / MINIFIED.meanLine;
  let lines = 1;
  for (let at = content.indexOf(10); at !== -1 && lines < fewestLines; at = content.indexOf(10, at + 1)) lines++;
  return lines < fewestLines;
}

function fromText(filePatch: FilePatch): ReviewedFile {
  const { path, oldPath, kind } = filePatch;
  let budget = MOST_LINES_IN_A_FILE;
  const within = filePatch.hunks
    .map((hunk) => ({
      ...hunk,
      lines: hunk.lines.slice(0, Math.max(0, (budget -= hunk.lines.length) + hunk.lines.length)),
    }))
    .filter(({ lines }) => lines.length > 0);
  const hunks = linesOf(path, within);
  const runs = runsOf(hunks);
  const [added, removed] = [collect(runs, (run) => run.added), collect(runs, (run) => run.removed)];
  return {
    path,
    oldPath,
    kind,
    role: reviewRole(filePatch, added),
    language: languageOf(path),
    hunks,
    runs,
    added,
    removed,
  };
}

const THROWAWAY_NAME =
  /(^|\/)(repro(duce|duction)?|debug|scratch|te?mp|verify|demo|(quick|manual|simple|final)_test)([_-][^/]*)?\.\w+$/i;
const RUNS_BY_ITSELF = /^(if __name__|print\(|console\.log\(|puts |echo |(pub )?fn main|func main)|static void main/;

/** The verifier passes over any new script in the root. A reviewer must not be told that a real module is litter. */
function reviewRole(file: FilePatch, added: readonly Line[]): FileRole {
  const role = roleOf(file);
  if (role !== 'scratch') return role;
  const isInRoot = !file.path.includes('/');
  const isRunnable = added.some(({ code }) => RUNS_BY_ITSELF.test(code));
  const usual = roleOf({ ...file, kind: 'modify' });
  const isThrowaway = THROWAWAY_NAME.test(file.path)
    ? isInRoot || isRunnable
    : isRunnable && (usual === 'test' || /^(check|try|run|fix|test)/.test(file.path));
  return isThrowaway || /^test_[^/]*\//.test(file.path) ? 'scratch' : usual;
}

async function readSide(
  file: ReviewedFile,
  path: string,
  state: FileState | undefined,
  focus: LineRange[],
  syntax: SyntaxReader,
): Promise<Side | undefined> {
  if (!state || state.mode === SYMLINK || isBinary(state.content)) return undefined;
  const source = new LinedText(readable(withoutBom(decodeFile(state.content).text)));
  const { tree, failure } = await syntax.parse(path, source, focus);
  file.parseFailure ??= failure;
  return { source, tree };
}

/** The tree after the patch, if rules can rely on its shape. */
export function soundTree({ after }: ReviewedFile): SyntaxTree | undefined {
  const tree = after?.tree;
  return tree && (tree.errorLine === undefined || tree.grammar === 'cpp') ? tree : undefined;
}

/** The file's own text before the patch, or as much of it as the patch shows. */
export function oldTextOf(file: ReviewedFile): string {
  return (
    file.before?.source.text ??
    collect(file.hunks, (lines) => lines.filter(({ kind }) => kind !== '+').map(({ text }) => text)).join('\n')
  );
}

export function addedLineNumbers(file: ReviewedFile): Set<number> {
  return new Set(file.added.map(({ number }) => number));
}

/** The lines of code that follow one of the patch's lines in the new file, as far as its hunk goes. */
export function codeAfter(file: ReviewedFile, line: Line, most = 3): Line[] {
  const hunk = file.hunks.findLast(([first]) => first && first.number <= line.number) ?? [];
  const start = hunk.indexOf(line) + 1;
  return hunk
    .slice(start, start + 40)
    .filter(({ kind, code }) => kind !== '-' && code.trim() !== '')
    .slice(0, most);
}
