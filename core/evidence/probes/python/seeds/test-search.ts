import { definedName } from '../../../../agreement/scopes';
import { enclosingLines } from '../../../../patch/from-changes';
import type { CodeFile } from '../../../../repo/code-file';
import { isTestPath, type Project } from './project';
import { TEST_FILE, TestFile, type Test } from './test-file';

const WEIGHTS = { changed: 3, owner: 2, caller: 1, title: 1.5, code: 1.2, diff: 0.7, prose: 0.4 };
const MOST_FILES = 14;
const MOST_TERMS = 400;

export interface Ranked {
  test: Test;
  score: number;
}

/** A name, and the words in it. */
function termsOf(name: string): string[] {
  const words = name.split(/_+|(?<=[a-z])(?=[A-Z])/).map((word) =>
    word
      .toLowerCase()
      .replace(/ies$/, 'y')
      .replace(/(?<=\w{3})(ing|ion|ed|es?|s)$/, ''),
  );
  return [...new Set([words.join(''), ...words])].filter(({ length }) => length > 2);
}

/** The words that a test which reaches the changed code is likely to have. */
function soughtIn(project: Project): Map<string, number> {
  const { scene, symbols } = project;
  const sought = new Map<string, number>();
  const add = (text: string, weight: number): void => {
    for (const name of text.match(/[A-Za-z]\w+/g) ?? [])
      for (const [at, term] of termsOf(name).entries())
        if (sought.size < MOST_TERMS || sought.has(term))
          sought.set(term, Math.max(sought.get(term) ?? 0, at === 0 ? weight : weight / 3));
  };
  for (const { symbol, callers = [], callerCount = 0 } of symbols) {
    const [name = '', owner = ''] = symbol.split('.').reverse();
    add(name.startsWith('__') ? owner : name, WEIGHTS.changed);
    add(owner, WEIGHTS.owner);
    for (const { file, line } of callerCount > callers.length ? [] : callers) {
      const lines = project.files.get(file)?.text.split('\n') ?? [];
      add(
        enclosingLines(lines, line)
          .map((opener) => definedName(opener) ?? '')
          .join(' '),
        WEIGHTS.caller,
      );
    }
  }
  add(scene.issue.trim().split('\n')[0] ?? '', WEIGHTS.title);
  const issue = scene.issue.replace(/^\s*File ".*\n.*|https?:\S+/gm, '');
  add(issue.match(/\b[A-Za-z]\w*(?=[(=])|\b\w+(_|[a-z][A-Z])\w+/g)?.join(' ') ?? '', WEIGHTS.code);
  for (const { role, added, removed } of scene.candidates.flatMap(({ files }) => files))
    if (role === 'source')
      add(
        [...added, ...removed]
          .slice(0, 60)
          .map(({ code }) => code)
          .join(' '),
        WEIGHTS.diff,
      );
  add(issue, WEIGHTS.prose);
  return sought;
}

/** The tests most likely to reach the changed code, by their words and their place, without running any. */
export function rankTests(project: Project): Ranked[] {
  const sought = soughtIn(project);
  const byName = new Map<string, string[]>();
  const termsIn = (text: string): Set<string> => {
    const found = new Set<string>();
    for (const name of text.match(/[A-Za-z]\w{2,}/g) ?? []) {
      let terms = byName.get(name);
      if (!terms) byName.set(name, (terms = termsOf(name).filter((term) => sought.has(term))));
      for (const term of terms) found.add(term);
    }
    return found;
  };

  // Files are cut roughly first, and only the best are read with care.
  const files = [...project.files.values()].filter(({ path }) => isTestPath(path) && TEST_FILE.test(path));
  const pieces = files.map(({ text }) =>
    text
      .split(/\bdef (?=test)/)
      .slice(1)
      .map((piece) => ({ terms: termsIn(piece), length: piece.length })),
  );
  const counts = new Map<string, number>();
  for (const { terms } of pieces.flat()) for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  const total = pieces.flat().length;
  const weightOf = (terms: Iterable<string>): number =>
    [...terms].reduce(
      (sum, term) => sum + (sought.get(term) ?? 0) * Math.log(1 + total / (1 + (counts.get(term) ?? 0))) ** 2,
      0,
    );
  const scoreOf = (terms: Set<string>, length: number): number => weightOf(terms) / (1 + length / 2500);

  const direct = new Set(project.symbols.flatMap(({ tests = [] }) => tests.map(({ file }) => file)));
  const authored = new Set(project.scene.candidates.flatMap(({ changes }) => changes.map(({ path }) => path)));
  const changedNames = new Set(project.symbols.map(({ symbol }) => symbol.split('.')[0]));
  const priorOf = (file: CodeFile): number => {
    const imports = file.imports.filter(({ from }) =>
      project.changed.includes(project.fileOf(from, file.path)?.path ?? ''),
    );
    const importsIt =
      Number(imports.length > 0) + 3 * Number(imports.some(({ imported }) => changedNames.has(imported)));
    const isNamed = project.scene.issue.includes(file.path) || authored.has(file.path);
    return (
      1 + 2 * project.nearness(file.path) ** 2 + 0.3 * importsIt + 0.2 * Number(direct.has(file.path)) + Number(isNamed)
    );
  };
  return files
    .map((file, at) => {
      const [first = 0, second = 0, third = 0] = (pieces[at] ?? [])
        .map(({ terms, length }) => scoreOf(terms, length))
        .sort((a, b) => b - a);
      const prior = priorOf(file);
      return { file, prior, score: prior * (first + second / 2 + third / 2 + weightOf(termsIn(file.path))) };
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_FILES)
    .flatMap(({ file, prior, score }) =>
      new TestFile(file).tests.map((test) => {
        const own = scoreOf(termsIn(`${test.id} ${test.text}`), test.text.length) + weightOf(termsIn(test.id)) / 2;
        return { test, score: prior * own + score / 4 };
      }),
    )
    .filter(({ test }) => !test.block.decorators.some((one) => /slow|^(\w+\.)*skip(\(|$)/i.test(one)))
    .sort((a, b) => b.score - a.score);
}
