import { definedName } from '../../../agreement/scopes';
import { hasWord } from '../../../repo/words';
import { hasCode, runsOf, type Line, type Run } from '../lines';
import type { ReviewedFile } from '../reviewed-file';
import { anyOf, hitAt, sightings, type Rule } from '../rule';

const THING = '(code|file|function|method|class|implementation|logic|import|test|body|module|content)(s|es)?';
const STANDS_FOR_CODE = anyOf(
  new RegExp(
    String.raw`^\W*(keep )?(the )?(rest of|remaining|other|existing|previous|original)( the)?( \w+)? ${THING}\b[\w ]{0,20}?\W*(unchanged|omitted|(remains?|stays?|is|are) the same|as before|(goes? )?here|\.\.\.|…)\W*$`,
    'i',
  ),
  new RegExp(
    String.raw`(\.\.\.|…) ?\(?(the )?(rest of|remaining|other|existing|previous|unchanged|same as)\b|^\W*rest (of (the )?${THING}|(is )?unchanged)\W*$`,
  ),
  /\b(your|add|insert) (code|implementation|logic) (goes )?here\b|\bomitted for brevity\b/,
);

const EXPLAINS_A_REMOVAL =
  /\b(remov|delet|deprecat|moved?\b|no longer|now\b|not needed|unneeded|instead|replaced|handled|see\b|because|since|and so\b|nothing|no-?op|intentional)/i;
const isRemark = (line: Line): boolean =>
  !hasCode(line) && line.comment !== '' && !/^(\/\/[/!]|\/\*\*|\s*\*)/.test(line.comment);

export const placeholder: Rule = {
  name: 'placeholder',
  criterion: 'precision',
  severity: 'error',
  summary:
    'A comment stands in place of code that is gone. One such as "rest unchanged" is a warning where no code was removed.',
  check({ code }) {
    const worded = sightings(code, STANDS_FOR_CODE, 'comment').filter(
      ({ line }) => !/^(\/\/[/!]|\s*\*)/.test(line.comment),
    );
    const shaped = code.flatMap((file) =>
      stretchesOf(file)
        .flatMap((run) => standInOf(run, file) ?? [])
        .map((line) => ({ file, line })),
    );
    return [...worded, ...shaped.filter(({ line }) => !worded.some((other) => other.line === line))].map((sighting) =>
      sighting.file.runs.find(({ added }) => added.includes(sighting.line))?.removed.some(hasCode)
        ? hitAt(sighting, 'This comment replaces real code, which is now gone.')
        : hitAt(sighting, 'This comment stands for code that is not there.', { severity: 'warning' }),
    );
  },
};

/** Blank lines that a diff happens to keep do not end a stretch. */
function stretchesOf({ hunks, added }: ReviewedFile): Run[] {
  return added.some(isRemark)
    ? runsOf(hunks.map((lines) => lines.filter(({ kind, text }) => kind !== ' ' || text.trim())))
    : [];
}

/** Whatever its words: a short comment is about all that is left of a stretch of code, and does not say why that went. */
function standInOf({ added, removed }: Run, file: ReviewedFile): Line | undefined {
  const remarks = added.filter(
    (line) => isRemark(line) && !file.removed.some(({ text }) => text.trim() === line.text.trim()),
  );
  const [remark] = remarks;
  if (!remark || remarks.length > 2 || remarks.some(({ comment }) => EXPLAINS_A_REMOVAL.test(comment)))
    return undefined;
  const kept = new Set(file.added.map(({ code }) => code.trim()));
  const lost = removed.filter((line) => /\w/.test(line.code) && !kept.has(line.code.trim()));
  const written = added.filter(({ code }) => /\w/.test(code.replace(/\bpass\b/, ''))).length;
  if (lost.some(({ text }) => remark.text.includes(text.trim()))) return undefined;
  if (/\.\.\.|…/.test(remark.comment)) return lost.length >= 2 + 3 * written ? remark : undefined;
  const names = lost
    .flatMap(({ code }) => definedName(code) ?? [])
    .filter((name) => !file.added.some(({ code }) => definedName(code) === name));
  const isStillUsed = names.some((name) => hasWord(file.after?.source.text ?? '', name));
  // A comment that has code right below it is about that code.
  const isAlone =
    (file.after?.source.line(remark.number + remarks.length) ?? '').trim().replace(/^(pass|[})\];]+)$/, '') === '';
  return written === 0 && isAlone && (isStillUsed || names.length >= 2 || lost.length >= 5) ? remark : undefined;
}
