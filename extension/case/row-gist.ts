// A tree cannot measure its text. These are for the sidebar's default width, in the widest of the usual fonts.
const ROW_PIXELS = 224;
const NAME_PIXELS_A_LETTER = 7;
const DESCRIPTION_PIXELS_A_LETTER = 6;

/** The letters that are left in a row after its name and state. */
export function roomAfter(name: string, state: string): number {
  return Math.floor((ROW_PIXELS - name.length * NAME_PIXELS_A_LETTER) / DESCRIPTION_PIXELS_A_LETTER) - state.length;
}

/** What a candidate does, in the fullest wording that has at most `room` letters. The shortest if none has. */
export function gistWithin(does: string, room: number): string {
  const [, place, said = does] = /^in `([^`]*)`, (.*?)(?:; .*)?$/s.exec(does) ?? [];
  // The place and the old code are left out first, as rivals tend to be alike in those.
  const deed = said
    .replace(/^replaces `.*?` with (?=`[\w.]+`$)/, 'uses ')
    .replace(/^(replaces `.*?` with|now (has|checks)) /, '')
    .replace(/^`return /, '`');
  const code = /`(.*?)`/.exec(deed)?.[1] ?? '';
  const callee = /^(removes|drops|moves|(un)?indents)/.test(deed) ? undefined : /(\w+)\(/.exec(code)?.[1];
  const wordings = [
    deed,
    deed.replace(/(?<=`) (to|from) .*|,? but no source code/, ''),
    deed.replace(/(?<=\w)\(.+\)/, '(…)'),
    /^(returns early|\w+ an error|skips an item|leaves the loop|adds a branch)/.exec(deed)?.[0],
    /^returns /.test(deed) && 'returns early',
    callee && `calls ${callee}`,
    /^now checks|(the check|a condition)( `|$)/.test(said) && 'edits a check',
    place && `edits ${place}`,
  ].flatMap((wording) => (wording ? wording.replaceAll('`', '') : []));
  return wordings.find(({ length }) => length <= room) ?? wordings.sort((a, b) => a.length - b.length)[0] ?? '';
}
