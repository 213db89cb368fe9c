import { hasWord } from '../../../repo/words';
import { indentOf } from '../../../agreement/scopes';
import { codeAfter } from '../reviewed-file';
import { anyOf, hitAt, sightings, type Hit, type Rule, type Sighting } from '../rule';
import { discardedErrors } from './discarded-error';

const HANDLER = /^\s*(except\b.*?:|rescue\b[^;]*$)|(^|[\s}])catch\b\s*(\([^)]*\))?\s*\{|\bif\b.*\berr != nil\s*\{/;
const DOES_NOTHING = /^(pass|\.\.\.|continue|nil|return( (None|null|nil|undefined|\[\]|\{\}))?)?;?$/;
const CATCHES_ALL =
  /except\s*:|\b(Base)?Exception\b|Throwable|StandardError|rescue\s*(=>.*)?$|catch\s*(\(\s*(\w+(: \w+)?|\.\.\.)\s*\))?\s*\{|err != nil/;
const DISCARDS = anyOf(
  /\.catch\(\s*(\(\w*\)|\w+)\s*=>\s*(\{\s*\}|null|undefined)\s*\)/,
  /\bsuppress\((Base)?Exception\)|\S rescue nil\b|^\s*_ = err\b/,
  /\bif let Err\(_\w*\) = .*\{\s*\}/,
);

export const swallowedError: Rule = {
  name: 'swallowed-error',
  criterion: 'approach',
  severity: 'warning',
  summary: 'An error is caught and dropped instead of being fixed.',
  check: ({ source, issue, codebase }) => [
    ...source.flatMap((file) => discardedErrors(file, codebase)),
    ...sightings(source, HANDLER).flatMap((sighting) => emptyHandler(sighting, issue) ?? []),
    ...sightings(source, DISCARDS).map((sighting) => hitAt(sighting, 'Any error here is thrown away.')),
  ],
};

function emptyHandler(sighting: Sighting, issue: string): Hit | undefined {
  const { file, line, match } = sighting;
  const sameLine = line.code.slice(line.code.indexOf(match) + match.length).trim();
  const following = codeAfter(file, line, 2);
  const end = following.findIndex(({ text }) => indentOf(text) <= indentOf(line.text));
  const body = sameLine ? [] : end === -1 ? following : following.slice(0, end);
  const statement = sameLine ? sameLine.replace(/\s*\}.*$/, '') : (body[0]?.code.trim() ?? '');
  if (body.length > 1 || !DOES_NOTHING.test(statement) || (!sameLine && following.length === 0)) return undefined;
  // In Go a bare return hands back a named error, and skipping a bad item is routine.
  if (file.language === 'go' && !/^(return nil)?$/.test(statement)) return undefined;

  const endLine = body.at(-1)?.number ?? line.number;
  const reported = match.match(/\w+(Error|Exception)\b/g)?.find((name) => hasWord(issue, name));
  const wrapsOldCode = file.hunks.some(
    (lines) =>
      lines.includes(line) &&
      lines.some(
        (old) =>
          old.kind === '-' &&
          old.code.trim() &&
          lines.some((now) => now.kind === '+' && now.text.trim() === old.text.trim()),
      ),
  );
  if (reported && wrapsOldCode) {
    return hitAt(
      sighting,
      `The \`${reported}\` that the issue reports is caught and dropped. Its cause is still there.`,
      { endLine },
    );
  }
  return CATCHES_ALL.test(match)
    ? hitAt(sighting, 'Every error is caught here and dropped, with no trace of it.', { endLine })
    : undefined;
}
