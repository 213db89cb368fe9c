import { SYMLINK } from '../patch/model';
import { sameState, type FileChange, type FileState } from '../patch/tree';
import { mergeContents } from '../repo/merge-file';
import { conflictingLines } from '../repo/three-way';

export interface WantedChange extends FileChange {
  /** The candidates that it comes from, for naming a conflict between two changes of one path. */
  from?: string;
  /** The user's own edits have already been merged into it. */
  keepsEdits?: boolean;
}

/** The file's new state, or the conflict in words. */
export async function reconcile(
  { before, after }: FileChange,
  current: FileState | undefined,
): Promise<{ after?: FileState; merged?: boolean } | string> {
  if (!current) return before && after ? 'has been deleted' : { after };
  if (after && sameState(current, after)) return { after: current };
  if (!before)
    return after && inEndingsOf(current, after, after).equals(current.content) ? { after: current } : 'already exists';
  if ((current.mode === SYMLINK) !== (before.mode === SYMLINK)) return 'is no longer the same kind of file';

  const base = inEndingsOf(current, before, before);
  const isUnedited = base.equals(current.content);
  if (!after) return isUnedited ? {} : 'has edits that deleting it would lose';
  const theirs = inEndingsOf(current, before, after);
  const isLink = current.mode === SYMLINK || after.mode === SYMLINK;
  const content = isUnedited
    ? theirs
    : base.equals(theirs)
      ? current.content
      : isLink
        ? undefined
        : await mergeContents(current.content, base, theirs);
  if (!content)
    return `has other edits in the same place${isLink ? '' : conflictingLines(current.content, base, theirs)}`;
  const mode = before.mode === after.mode ? current.mode : after.mode;
  return { after: { mode, content, permissions: current.permissions }, merged: !isUnedited };
}

/** A checkout may have turned LF into CRLF, or an editor the reverse. Neither is an edit. */
function inEndingsOf(current: FileState, before: FileState, state: FileState): Buffer {
  const [now, then] = [endingOf(current.content), endingOf(before.content)];
  return now && then && now !== then ? withEndings(state.content, now) : state.content;
}

/** Undefined for mixed endings, for none, and for files that are not plain bytes of text. */
function endingOf(content: Buffer): '\n' | '\r\n' | undefined {
  const text = content.toString('latin1');
  const [hasCrlf, hasLf] = [text.includes('\r\n'), /(?<!\r)\n/.test(text)];
  return hasCrlf === hasLf || text.includes('\0') ? undefined : hasCrlf ? '\r\n' : '\n';
}

function withEndings(content: Buffer, ending: string): Buffer {
  return Buffer.from(content.toString('latin1').replace(/\r?\n/g, ending), 'latin1');
}
