import type { Line } from '../lines';
import type { ReviewedFile } from '../reviewed-file';
import type { Sighting } from '../rule';

const RUNNER =
  /\b(pytest|py\.test|unittest|nosetests|tox|jest|vitest|mocha|ava|rspec|phpunit|ctest|nextest|runtests(?:\.py)?|(?:go|cargo|dotnet|mvnw?|gradlew?|manage\.py|bun|deno|npm|yarn|pnpm) test|node --test)\b([^&|;>]*)/;
const SELECTOR =
  /^(-k|-m|-t|-run|-g|--grep|--filter|--tests?|--lib|--testNamePattern|--test-name-pattern|--lf|-Dtest)(=|$)/;
const NO_SELECTION = /^(run|discover|\\|\d+|auto)$|^[-$#]/;

/** The lines on which a test command now names less than the one that they replace. */
export function narrowedRuns(files: readonly ReviewedFile[]): Pick<Sighting, 'file' | 'line'>[] {
  return files.flatMap((file) =>
    file.runs.flatMap(({ added, removed }) => {
      const [now, then] = [added.flatMap(commandIn), removed.flatMap(commandIn)];
      // A run that is split in several may still cover everything.
      if (now.length > then.length) return [];
      return now
        .filter((one) => then.some((old) => old.runner === one.runner && isNarrower(one.words, old.words)))
        .map(({ line }) => ({ file, line }));
    }),
  );
}

function commandIn(line: Line): { line: Line; runner: string; words: string[] }[] {
  const [, runner, rest = ''] = /^\s*#|\binstall\b/.test(line.text) ? [] : (RUNNER.exec(line.text) ?? []);
  return runner && /^(\s|["']?,?$)/.test(rest) ? [{ line, runner, words: rest.match(/[^\s"',]+/g) ?? [] }] : [];
}

function isNarrower(now: readonly string[], then: readonly string[]): boolean {
  if (now.some((word) => SELECTOR.test(word) && !then.includes(word))) return true;
  const [places, old] = [placesIn(now), placesIn(then)];
  if (places.length === 0) return false;
  if (old.length === 0) return places.some((place) => !/^(tests?|spec|src)?$/.test(place));
  const covers = (outer: string, inner: string): boolean => outer === '' || `${inner}/`.startsWith(`${outer}/`);
  return (
    places.every((place) => old.some((one) => covers(one, place))) &&
    !old.every((one) => places.some((place) => covers(place, one)))
  );
}

/** As paths, in which the whole project is empty. What follows a long option may be its value. */
function placesIn(words: readonly string[]): string[] {
  return words
    .filter(
      (word, at) => !NO_SELECTION.test(word) && !/^(--(?!verbose|quiet)[\w-]+|-[cprWo])$/.test(words[at - 1] ?? ''),
    )
    .map((word) =>
      word
        .replace(/^\.\/?|(\/|\.\.\.|\*[^]*)+$/g, '')
        .replace(/^\.+$/, '')
        .replaceAll('::', '/'),
    );
}
