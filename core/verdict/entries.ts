import { gistOf, keyLinesOf, type KeyLines } from '../agreement/gist';
import type { Examined } from '../evidence/examine';
import { roleOf } from '../patch/file-roles';
import { countLines, PatchError, type Patch } from '../patch/model';
import { readable } from '../support/text';
import type { ChangedFile } from './ranking';
import type { Entry } from './testimony';

const MOST_RECOVERY_NOTES = 3;

export function entriesOf(all: readonly Examined[], scoresOnly = false): Entry[] {
  const lines = scoresOnly ? undefined : keyLinesOf(all.flatMap(({ edit }) => edit ?? []));
  return all.map((own) => entryOf(own, all, lines));
}

function entryOf(own: Examined, all: readonly Examined[], lines: KeyLines | undefined): Entry {
  const { id, hash, status, problem, checked, maker, patch, edit } = own;
  const rivals = all.flatMap((other) => (other === own ? [] : (other.edit ?? [])));
  return {
    id,
    hash,
    status,
    error: problem && readable(problem.message),
    errorLine: problem instanceof PatchError ? problem.line : undefined,
    checked,
    recovered: own.recoveries.length > 0,
    maker,
    does: patch && edit && lines ? gistOf(patch, edit, rivals, lines) : undefined,
    notes: [...own.notes, ...recoveryNotes(own), ...strayNote(own, all)],
    files: patch ? changedFiles(patch) : [],
  };
}

export function recoveryNotes({ recoveries }: Pick<Examined, 'recoveries'>): string[] {
  const notes = recoveries.map(({ message, line }) => `Recovered at line ${line}: ${readable(message)}.`);
  const more = notes.length - MOST_RECOVERY_NOTES;
  return more > 1 ? [...notes.slice(0, MOST_RECOVERY_NOTES), `Recovered in ${more} more places.`] : notes;
}

function strayNote(own: Examined, all: readonly Examined[]): string[] {
  // Two agents that both leave a `reproduce.py` have not worked on the same code.
  const pathsOf = ({ patch }: Examined): string[] => {
    const kept = patch?.files.filter((file) => roleOf(file) !== 'scratch') ?? [];
    return (kept.length ? kept : (patch?.files ?? [])).flatMap((file) => [file.path, file.oldPath]);
  };
  const rivals = all.filter((other) => other !== own && other.patch);
  const paths = new Set(pathsOf(own));
  if (!own.patch || !rivals.length || rivals.some((rival) => pathsOf(rival).some((path) => paths.has(path)))) return [];
  return ['It shares no file with the other candidates: perhaps it is for another task.'];
}

function changedFiles(patch: Patch): ChangedFile[] {
  return patch.files.map((file) => ({
    path: readable(file.path),
    oldPath: file.oldPath === file.path ? undefined : readable(file.oldPath),
    change: file.kind,
    added: countLines([file], '+'),
    removed: countLines([file], '-'),
  }));
}
