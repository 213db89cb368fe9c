import { oldTextOf } from '../reviewed-file';
import { anyOf, hitAt, sightings, type Rule } from '../rule';
import { dropStatement } from '../safe-fixes';

const PRINTS = anyOf(
  /^\s*(p?print|print_r|var_dump|printf|fmt\.Print(ln|f)?|e?println!|Console\.Write(Line)?)\(/,
  /^\s*(console\.(log|debug|dir|trace)|System\.(out|err)\.print(ln|f)?)\(|^\s*(puts|pp?) ["'@\w]|^\s*(std::)?c(out|err) *<</,
);
const DEBUGGER = /^\s*(debugger;?\s*$|breakpoint\(\)|byebug\b|binding\.(pry|irb)\b)|\bi?pdb\.set_trace\(|\bdbg!\(/;
const PRINTS_BY_DESIGN =
  /(^|\/)(bin|cli|scripts?|tools?|examples?|bench\w*|demos?)[/.]|(^|\/)_*(main|build|setup)_*\.\w+$/i;

export const debugOutput: Rule = {
  name: 'debug-output',
  criterion: 'minimality',
  severity: 'warning',
  summary: 'A debugger statement is added, or a print in code that otherwise prints nothing.',
  check({ code, source }) {
    const prints = sightings(source, PRINTS).filter(({ file, line, match }) => {
      if (/\b(debug|dbg)\b|["'`](here|xxx+|>>>+|\*\*\*+)/i.test(line.text)) return true;
      const alreadyPrints = oldTextOf(file)
        .split('\n')
        .some((text) => text.trimStart().startsWith(match));
      const isProgram =
        (file.kind === 'add' && /(^|\/)(cmd|commands?)\//.test(file.path)) ||
        file.added.some(({ code: text }) => /__main__|\bmain\(/.test(text));
      return !alreadyPrints && !isProgram && !PRINTS_BY_DESIGN.test(file.path) && !/\bfile=/.test(line.code);
    });
    const withFix = (message: string) => (sighting: (typeof prints)[number]) =>
      hitAt(sighting, message, {
        fix: sighting.match.includes('dbg!') ? undefined : dropStatement(sighting.file, sighting.line.number),
      });
    return [
      ...sightings(code, DEBUGGER).map(withFix('A debugging statement is left in.')),
      ...prints.map(withFix('This looks like debug output.')),
    ];
  },
};
