import { hasCode } from '../lines';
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

export const placeholder: Rule = {
  name: 'placeholder',
  criterion: 'precision',
  severity: 'error',
  summary: 'A comment such as "rest unchanged" stands in place of code. It is a warning where no code was removed.',
  check: ({ code }) =>
    sightings(code, STANDS_FOR_CODE, 'comment')
      .filter(({ line }) => !/^(\/\/[/!]|\s*\*)/.test(line.comment))
      .map((sighting) => {
        const lost =
          sighting.file.runs.find(({ added }) => added.includes(sighting.line))?.removed.filter(hasCode).length ?? 0;
        return lost > 0
          ? hitAt(sighting, 'This comment replaces real code, which is now gone.')
          : hitAt(sighting, 'This comment stands for code that is not there.', { severity: 'warning' });
      }),
};
