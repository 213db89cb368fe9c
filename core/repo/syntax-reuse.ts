import type { Parser, Point, Tree } from '@vscode/tree-sitter-wasm';
import { runsOf } from '../patch/runs';
import { splitLines } from '../support/text';
import type { Outlines } from './syntax-outline';
import { LinedText } from './syntax-tree';

interface Parsed {
  text: string;
  tree: Tree;
}

const LONGEST_PARSE_MS = 5000;
const MOST_FILES = 16;
// A file as it was, and as one candidate leaves it.
const VERSIONS_OF_A_FILE = 2;
const MOST_OUTLINES = 5000;
// Past this many changed lines, finding them costs more than parsing them again.
const LONGEST_EDIT = 150;

/** Keeps the latest trees. Rivals edit the same files, so each of their versions is a small edit of a known one. */
export class RecentTrees {
  /** The latest last, in both. */
  private readonly files = new Map<string, { versions: Parsed[]; outlines: Outlines }>();

  /** The tree is valid until the next call. */
  parse(parser: Parser, path: string, text: string): { tree: Tree; outlines: Outlines } {
    const file = this.files.get(path) ?? { versions: [], outlines: new Map() as Outlines };
    const parsed = file.versions.find((version) => version.text === text) ?? {
      text,
      tree: parseLike(parser, text, file.versions.at(-1)),
    };
    file.versions = [...file.versions.filter((version) => version !== parsed), parsed];
    for (const { tree } of file.versions.splice(0, file.versions.length - VERSIONS_OF_A_FILE)) tree.delete();
    if (file.outlines.size > MOST_OUTLINES) file.outlines.clear();

    this.files.delete(path);
    this.files.set(path, file);
    for (const [oldest, { versions }] of [...this.files].slice(0, -MOST_FILES)) {
      for (const { tree } of versions) tree.delete();
      this.files.delete(oldest);
    }
    return { tree: parsed.tree, outlines: file.outlines };
  }
}

function parseInTime(parser: Parser, text: string, similar?: Tree): Tree {
  const deadline = Date.now() + LONGEST_PARSE_MS;
  parser.reset();
  const tree = parser.parse(text, similar, { progressCallback: () => Date.now() > deadline });
  if (!tree) throw new Error('parsing took too long');
  return tree;
}

function parseLike(parser: Parser, text: string, similar: Parsed | undefined): Tree {
  if (!similar) return parseInTime(parser, text);
  const edited = similar.tree.copy();
  try {
    markEdits(edited, similar.text, text);
    const tree = parseInTime(parser, text, edited);
    if (!tree.rootNode.hasError) return tree;
    // Recovery from an error depends on what was reused, and results must not depend on what came before.
    tree.delete();
    return parseInTime(parser, text);
  } finally {
    edited.delete();
  }
}

function markEdits(tree: Tree, before: string, after: string): void {
  const [oldText, newText] = [new LinedText(before), new LinedText(after)];
  const pointAt = (text: LinedText, offset: number, rowsMoved = 0): Point => {
    const line = text.lineAt(offset);
    return { row: line - 1 + rowsMoved, column: offset - text.startOf(line) };
  };
  // From the top, so that all above an edit is already as in the new text.
  for (const run of runsOf(splitLines(before), splitLines(after), LONGEST_EDIT)) {
    const [start, end] = [newText.startOf(run.start + 1), newText.startOf(run.end + 1)];
    const [oldStart, oldEnd] = [oldText.startOf(run.oldStart + 1), oldText.startOf(run.oldEnd + 1)];
    tree.edit({
      startIndex: start,
      oldEndIndex: start + oldEnd - oldStart,
      newEndIndex: end,
      startPosition: pointAt(newText, start),
      oldEndPosition: pointAt(oldText, oldEnd, run.start - run.oldStart),
      newEndPosition: pointAt(newText, end),
    });
  }
}
