import { roleOf, type FileRole } from '../patch/file-roles';
import type { Patch } from '../patch/model';
import { collect, surplus } from './bags';
import { toCodeLines, type CodeLine } from './code-lines';
import { ScopeTracker, type Whereabouts } from './scopes';

/** Adjacent edited lines that change code, and where they are. */
export interface EditedLines {
  path: string;
  /** The enclosing definition, as far as the patch shows it. Empty if unknown or at the top level. */
  scope: string;
  oldLine?: number;
  removed: CodeLine[];
  added: CodeLine[];
  above?: CodeLine;
  below?: CodeLine;
}

export interface EditRun extends EditedLines {
  /** Of each removed line, and then of each added one. A run can reach over several definitions. */
  whereabouts: Whereabouts[];
}

/** The part of a patch that can fix a fault: no tests, docs, comments, formatting or scratch files. */
export interface SourceEdit {
  runs: EditRun[];
  /** The code around the runs. */
  context: CodeLine[];
  /** Each net of what the other side has too. */
  addedTokens: string[];
  removedTokens: string[];
  newFiles: number;
  /** False if the patch has no such part. `runs` then holds whatever else it edits. */
  touchesSource: boolean;
}

// Bounds the time that one huge patch can take. What lies beyond adds little to a comparison.
const MOST_LINES = 20_000;

export function sourceEditOf(patch: Patch): SourceEdit {
  const source = editOf(patch, ['source', 'config']);
  return source.runs.length ? source : { ...editOf(patch, ['scratch', 'test', 'docs']), touchesSource: false };
}

function editOf(patch: Patch, roles: FileRole[]): SourceEdit {
  const edit = { runs: [] as EditRun[], context: [] as CodeLine[], newFiles: 0, touchesSource: true };
  let budget = MOST_LINES;
  const files = patch.files.filter((file) => roles.includes(roleOf(file)));
  for (const file of files.sort((a, b) => (a.path < b.path ? -1 : Number(a.path > b.path)))) {
    if (file.kind === 'add') edit.newFiles++;
    for (const hunk of file.hunks) {
      if (budget <= 0) break;
      const lines = toCodeLines(file.path, { ...hunk, lines: hunk.lines.slice(0, budget) });
      budget -= lines.length;
      const scopes = new ScopeTracker(hunk, file.path);
      let run: EditRun | undefined;
      let above: CodeLine | undefined;
      let oldLine = hunk.oldStart;
      for (const line of lines) {
        if (line.tokens.length > 0) {
          const scope = scopes.enter(line.text);
          if (line.kind === ' ') {
            if (run) run.below = line;
            run = undefined;
            edit.context.push((above = line));
          } else {
            if (!run)
              edit.runs.push(
                (run = { path: file.path, scope, whereabouts: [], oldLine, removed: [], added: [], above }),
              );
            (line.kind === '+' ? run.added : run.removed).push(line);
            const at = line.kind === '+' ? run.whereabouts.length : run.removed.length - 1;
            run.whereabouts.splice(at, 0, scopes.whereabouts());
          }
        }
        if (line.kind !== '+' && oldLine !== undefined) oldLine++;
      }
    }
  }
  return withRuns(edit, edit.runs.filter(changesCode));
}

/** The edit, or the part of it, that has just these runs. */
export function withRuns(edit: Omit<SourceEdit, 'addedTokens' | 'removedTokens'>, runs: EditRun[]): SourceEdit {
  const added = collect(runs, (run) => tokensOf(run.added));
  const removed = collect(runs, (run) => tokensOf(run.removed));
  return { ...edit, runs, addedTokens: surplus(added, removed), removedTokens: surplus(removed, added) };
}

export function tokensOf(lines: readonly CodeLine[]): string[] {
  return collect(lines, (line) => line.tokens);
}

export function changesCode({ path, removed, added }: EditedLines): boolean {
  if (tokensOf(removed).join(' ') !== tokensOf(added).join(' ')) return true;
  // Indentation is meaning in Python and YAML.
  const depth = (lines: CodeLine[]): number => lines[0]?.text.search(/\S/) ?? 0;
  return /\.(py|ya?ml)$/.test(path) && depth(removed) !== depth(added);
}
