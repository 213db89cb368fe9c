import { isBinary } from '../patch/from-changes';
import { diffLines } from '../patch/line-diff';
import { runsOf, type Run } from '../patch/runs';
import { sameState, type FileState } from '../patch/tree';
import type { FilePair } from '../patch/write';
import type { Finding, Fix } from '../evidence/review/finding';
import { InputError } from '../support/errors';
import { BOM, decodeFile, readable, splitLines, toLatin1Bytes, withoutBom, withoutEnding } from '../support/text';

/** A fix, and the lines of the finding that it is for. */
export interface Cut {
  file: string;
  line: number;
  endLine: number;
  fix: Fix;
}

/** What the user does to a candidate: take parts out, or type over one of its files. */
export type Revision = { cuts: Cut[] } | { file: string; text: string };

export function cutsOf(findings: readonly Finding[]): Cut[] {
  return findings.flatMap(({ file, line, endLine, fix }) => (fix ? [{ file, line, endLine, fix }] : []));
}

export function clutterOf(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ criterion, fix }) => criterion === 'minimality' && fix);
}

/** The files of a candidate once revised. A file that is back as it was is left out. */
export function revise(pairs: readonly FilePair[], revision: Revision): FilePair[] {
  const named = 'cuts' in revision ? revision.cuts.map(({ file }) => file) : [revision.file];
  const unknown = named.find((file) => !pairs.some(({ path }) => readable(path) === file));
  if (unknown !== undefined) throw new InputError(`The candidate does not change ${unknown}.`);

  return pairs.flatMap((pair): FilePair[] => {
    const file = readable(pair.path);
    if (!named.includes(file)) return [pair];
    const cuts = 'cuts' in revision ? revision.cuts.filter((cut) => cut.file === file) : [];
    if (cuts.some(({ fix }) => fix.kind === 'drop-file')) return [];
    // The deletion of a file is a single hunk.
    if (!pair.after && cuts.some(({ fix }) => fix.kind === 'drop-hunk')) return [];
    if (!pair.after || isBinary(pair.after.content)) throw new InputError(`${file} has no lines to edit.`);

    const lines = 'text' in revision ? typedOver(pair.after, revision.text) : withoutCuts(pair, cuts);
    if (!pair.before && cuts.length > 0 && lines.every((line) => line.trim() === '')) return [];
    const after = withLines(pair.after, lines);
    return pair.oldPath === pair.path && sameState(pair.before, after) ? [] : [{ ...pair, after }];
  });
}

/** All cuts count lines in the same text, so they are made at once and may overlap. */
function withoutCuts(pair: FilePair, cuts: readonly Cut[]): string[] {
  const [before, after] = [linesOf(pair.before), linesOf(pair.after)];
  const runs = runsOf(before.map(withoutEnding), after.map(withoutEnding));
  const dropped = new Set<number>();
  const restored = new Map<number, string[]>();
  const drop = (start: number, end: number): void => {
    for (let index = start; index < Math.min(end, after.length); index++) dropped.add(index);
  };
  for (const cut of cuts) {
    if (cut.fix.kind === 'drop-lines') {
      drop(cut.fix.line - 1, cut.fix.endLine);
      continue;
    }
    for (const run of runsAt(runs, cut)) {
      drop(run.start, run.end);
      restored.set(run.start, before.slice(run.oldStart, run.oldEnd));
    }
  }
  return [...after, ''].flatMap((line, index) => [
    ...(restored.get(index) ?? []),
    ...(line === '' || dropped.has(index) ? [] : [line]),
  ]);
}

function runsAt(runs: readonly Run[], { file, line, endLine }: Cut): Run[] {
  const holding = runs.filter(({ start, end }) => start < end && start < endLine && line <= end);
  if (holding.length > 0) return holding;
  // A run that only deletes has no lines of its own, so its finding is on the line after it, or else the one before.
  const deletions = runs.filter(({ start, end }) => start === end);
  const beside = deletions.find(({ start }) => start === line - 1) ?? deletions.find(({ start }) => start === line);
  if (!beside) throw new InputError(`The candidate has no edit at line ${line} of ${file}.`);
  return [beside];
}

/** An editor shows a file in plain UTF-8 with line feeds. The lines that were not typed over keep their own bytes. */
function typedOver(state: FileState, text: string): string[] {
  const own = linesOf(state);
  const shown = own.map((line) => readable(line).replace(/\r\n$/, '\n'));
  const isLatin1 = own.some((line) => !line.isWellFormed());
  const ending = endingOf(own);
  let index = 0;
  return diffLines(shown, splitLines(withoutBom(text).replaceAll('\r\n', '\n'))).flatMap(({ kind, text: line }) => {
    if (kind === '+') {
      const typed = line.replace('\n', ending);
      return [isLatin1 && !/[\u0100-\uFFFF]/.test(typed) ? toLatin1Bytes(typed) : typed];
    }
    const kept = own[index++] ?? '';
    return kind === ' ' ? [kept] : [];
  });
}

function linesOf(state: FileState | undefined): string[] {
  return state ? splitLines(withoutBom(decodeFile(state.content).text)) : [];
}

function endingOf(lines: readonly string[]): string {
  return lines[0]?.endsWith('\r\n') ? '\r\n' : '\n';
}

function withLines(state: FileState, lines: readonly string[]): FileState {
  const { text, encode } = decodeFile(state.content);
  const ending = endingOf(splitLines(text));
  // A line that ended its file without a newline may now have lines after it.
  const ended = lines.map((line, index) => (index < lines.length - 1 && !line.endsWith('\n') ? line + ending : line));
  return { ...state, content: encode((text.startsWith(BOM) ? BOM : '') + ended.join('')) };
}
