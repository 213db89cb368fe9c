import { posix } from 'node:path';
import { applyEdits, modify, parse } from 'jsonc-parser';
import { roleOf } from '../../patch/file-roles';
import { SYMLINK } from '../../patch/model';
import { sameState, type FileChange, type FileState } from '../../patch/tree';
import { decodeExactly, encodeExactly, splitLines } from '../../support/text';

/** Files by path. Undefined is a file that is not there. */
export type Files = Map<string, FileState | undefined>;

/** For a file that holds both: the text of `code`, with the tests or runner settings that `tests` has. */
type Graft = (code: string, tests: string) => string;

const RUNNER_FILE =
  /(^|\/)(\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|(jest|vitest|karma|playwright|ava)\.(conf|config|setup|workspace)\.\w+|setupTests\.\w+|\.mocharc(\.\w+)?|\.taprc|\.rspec|phpunit\.xml(\.dist)?|nextest\.toml|run[-_]?tests?(\.\w+)?|tests?\.(sh|[cm][jt]s))$/;
const TEST_SCRIPT = /test|check|spec|verify|\.(sh|bash|ps1|bat|cmd)$/i;
const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'vitest'];
const PYTEST_SECTION = /^\[(tool[.:])?pytest[\].]/;

const GRAFTS: [RegExp, Graft][] = [
  [/(^|\/)package\.json$/, graftPackageJson],
  [/(^|\/)(pyproject\.toml|setup\.cfg)$/, graftingBy(splitPytestSections)],
  [/\.rs$/, graftingBy(splitRustTests)],
];

/** Tells a candidate's code from its tests, so that any code can be put together with anyone's tests. */
export class Suites {
  private readonly words: Set<string>;

  constructor(command: string) {
    this.words = new Set(command.split(/[\s;&|'"=():]+/).map((word) => posix.normalize(word.replaceAll('\\', '/'))));
  }

  isNamed(path: string): boolean {
    return this.words.has(path);
  }

  /** Whether a path is wholly a part of the tests, or of what runs them. */
  isTestFile(path: string): boolean {
    const role = (name: string): string => roleOf({ path: name, kind: 'modify' });
    // Fixtures and snapshots have the endings of documents and generated files, so ask about their folder too.
    if (role(path) === 'test' || role(posix.join(posix.dirname(path), 'fixture.c')) === 'test') return true;
    if (this.words.has('make') && /^(GNUm|M|m)akefile$/.test(path)) return true;
    return RUNNER_FILE.test(path) || (this.isNamed(path) && TEST_SCRIPT.test(posix.basename(path)));
  }

  mayHoldTests(path: string): boolean {
    return this.isTestFile(path) || GRAFTS.some(([pattern]) => pattern.test(path));
  }

  /** The candidate's files with the tests of its base. */
  codeOf(changes: readonly FileChange[]): Files {
    return new Map(changes.map(({ path, before, after }) => [path, this.combine(path, after, before)]));
  }

  /** Code with someone else's tests laid over it. Where both changed a file, only its tests are taken from them. */
  withTests(code: Files, tests: readonly FileChange[]): Files {
    const files = new Map(code);
    for (const { path, after } of tests)
      files.set(path, code.has(path) ? this.combine(path, code.get(path), after) : after);
    return files;
  }

  /** The changes that touch tests. */
  testChangesOf(changes: readonly FileChange[]): FileChange[] {
    return changes.filter(({ path, before, after }) => !sameState(this.combine(path, after, before), after));
  }

  /** The file at `path` with the code of one version and the tests of another. */
  combine(path: string, code: FileState | undefined, tests: FileState | undefined): FileState | undefined {
    if (this.isTestFile(path)) return tests;
    const graft = GRAFTS.find(([pattern]) => pattern.test(path))?.[1];
    if (!graft || !code || code.mode === SYMLINK || tests?.mode === SYMLINK) return code;
    // A new package or module keeps what it has, but a new pyproject.toml could take over the runner.
    if (!tests && !/\.(toml|cfg)$/.test(path)) return code;
    const content = encodeExactly(graft(decodeExactly(code.content), tests ? decodeExactly(tests.content) : ''));
    return { ...code, content };
  }
}

function graftPackageJson(code: string, tests: string): string {
  type Manifest = { scripts?: Record<string, unknown> } & Record<string, unknown>;
  const [own, theirs] = [code, tests].map((text) => parse(text) as Manifest | null | undefined);
  const scripts = Object.keys({ ...own?.scripts, ...theirs?.scripts }).filter((name) => /test|spec|e2e/.test(name));
  const entries = [
    ...RUNNER_KEYS.map((key) => ({ path: [key], was: own?.[key], wanted: theirs?.[key] })),
    ...scripts.map((name) => ({ path: ['scripts', name], was: own?.scripts?.[name], wanted: theirs?.scripts?.[name] })),
  ];
  try {
    return entries
      .filter(({ was, wanted }) => JSON.stringify(was) !== JSON.stringify(wanted))
      .reduce((text, { path, wanted }) => applyEdits(text, modify(text, path, wanted, {})), code);
  } catch {
    return code; // It is no manifest any more, which the run will show.
  }
}

function graftingBy(split: (text: string) => { code: string; tests: string }): Graft {
  return (code, tests) => {
    const [own, theirs] = [split(code), split(tests)];
    return own.tests.trim() === theirs.tests.trim() ? code : `${own.code}\n${theirs.tests}`;
  };
}

function splitPytestSections(text: string): { code: string; tests: string } {
  const parts = { code: '', tests: '' };
  let part: keyof typeof parts = 'code';
  for (const line of splitLines(text)) {
    if (line.startsWith('[')) part = PYTEST_SECTION.test(line) ? 'tests' : 'code';
    parts[part] += line;
  }
  return parts;
}

/** Rust keeps unit tests in the source file, in a module that rustfmt closes in the first column. */
function splitRustTests(text: string): { code: string; tests: string } {
  const parts = { code: '', tests: '' };
  const lines = splitLines(text);
  let isInTests = false;
  lines.forEach((line, index) => {
    isInTests ||= line.startsWith('#[cfg(test)]') && /^(pub )?mod \w+ \{\s*$/.test(lines[index + 1] ?? '');
    parts[isInTests ? 'tests' : 'code'] += line;
    if (line.trimEnd() === '}') isInTests = false;
  });
  return parts;
}
