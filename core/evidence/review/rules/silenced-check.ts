import { oldTextOf } from '../reviewed-file';
import { anyOf, hitAt, sightings, type Rule } from '../rule';

const IN_COMMENT = anyOf(
  /@ts-(ignore|nocheck|expect-error)|eslint-disable|biome-ignore/,
  /\bnoqa\b|(type|pyright): ?ignore|pylint: ?disable|\bnosec\b/,
  /\bnolint\b|NOLINT|rubocop:disable|@phpstan-ignore|@psalm-suppress|phpcs:ignore/,
);
const IN_CODE =
  /#!?\[allow\(|@SuppressWarnings|#pragma (warning\s*\(?disable|\w+ diagnostic ignored)|\[SuppressMessage/;
// Java has no other way to write some casts, and a stated reason has been thought about.
const IS_ROUTINE = /"(unchecked|serial)"|( -- |reason = )\S/;

export const silencedCheck: Rule = {
  name: 'silenced-check',
  criterion: 'approach',
  severity: 'warning',
  summary:
    'A type checker or linter is told to look away. It is information where the file already does the same, or a reason is given.',
  check: ({ source }) =>
    [...sightings(source, IN_COMMENT, 'comment'), ...sightings(source, IN_CODE)].map((sighting) =>
      hitAt(sighting, `\`${sighting.match.replace(/\($/, '(…)]')}\` silences a check instead of satisfying it.`, {
        severity:
          oldTextOf(sighting.file).includes(sighting.match) || IS_ROUTINE.test(sighting.line.text) ? 'info' : 'warning',
      }),
    ),
};
