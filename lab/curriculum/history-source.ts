import { textOf } from '../../core/authors/built-in/file-text';
import { isFile, type FileChange, type FileState, type TreeEntry } from '../../core/patch/tree';
import { pairsOf, writePatch } from '../../core/patch/write';
import { hasWord } from '../../core/repo/words';
import { git } from '../../core/repo/git';
import { Suites } from '../../core/evidence/tests/suites';
import { changedLines } from './leaks';
import { isProductCode } from './mutation-source';
import { filesAfter } from './proposal';
import type { Lead, Workshop } from './source';
import { issueFromSymptoms } from './symptoms';

interface Commit {
  id: string;
  parent: string;
  subject: string;
  paths: string[];
}

const MOST_COMMITS = 3000;
const MOST_FILES = 12;
const MOST_CODE_FILES = 3;
const MOST_CHANGED_LINES = 100;
const SAYS_FIX = /^\W*(?:bug ?fix|fix(?:e[sd])?|bug)\b(?:\([^)]*\))?[\s:\]!-]*(.*)/i;
const SAYS_HOW = /\s(?:by|using|via|through|instead|so that)\s|[:;(]|\s[-–—]\s/i;
const SAYS_WHAT_TO_DO = /^(use|add|remove|replace|call|check|change|make|set|pass|move|return|avoid|don't|do not)\b/i;

/** Real fixes, newest first: small commits that change both code and tests. */
export async function historyLeads(workshop: Workshop): Promise<Lead[]> {
  const { repository, head, signal } = workshop.checks;
  const suites = new Suites(workshop.test);
  const ids = await git(repository.root, ['rev-list', '--no-merges', `--max-count=${MOST_COMMITS}`, head, '--'], {
    signal,
  });
  const args = ['diff-tree', '--stdin', '-r', '-z', '--name-only', '--no-renames', '--format=%x01%H %P%x02%s'];
  const log = (await git(repository.root, args, { input: ids, signal })).toString();
  return log
    .split('\x01')
    .map((entry): Commit => {
      const [heading = '', ...paths] = entry.split('\0');
      const [line = '', subject = ''] = heading.split('\x02');
      const [id = '', parent = ''] = line.split(' ');
      return { id, parent, subject, paths: paths.flatMap((path) => path.replace(/^\n/, '') || []) };
    })
    .filter(({ parent, paths }) => {
      const code = paths.filter((path) => isProductCode(path, suites));
      // Rust's unit tests stand in the source file.
      const hasTests = paths.some((path) => suites.isTestFile(path) || path.endsWith('.rs'));
      return parent && hasTests && code.length > 0 && code.length <= MOST_CODE_FILES && paths.length <= MOST_FILES;
    })
    .map((commit) => () => mine(workshop, suites, commit));
}

async function mine({ checks, test, setup }: Workshop, suites: Suites, commit: Commit): ReturnType<Lead> {
  const { id, parent, subject, paths } = commit;
  const [then, now] = await Promise.all([parent, id].map((one) => checks.repository.treeAt(one).read(paths)));
  const fileOf = (entry: TreeEntry | undefined): FileState | undefined => (isFile(entry) ? entry : undefined);
  const changes = paths.map((path) => ({ path, before: fileOf(then?.get(path)), after: fileOf(now?.get(path)) }));
  const tests = suites
    .testChangesOf(changes)
    .map(({ path, before, after }) => ({ path, before, after: suites.combine(path, before, after) }));
  const withoutTests = suites.codeOf(changes);
  const fix = changes.flatMap(({ path, before }): FileChange[] =>
    suites.isTestFile(path) ? [] : [{ path, before, after: withoutTests.get(path) }],
  );
  const code = fix.filter(({ path }) => isProductCode(path, suites));
  const size = changedLines(code, '+').length + changedLines(code, '-').length;
  if (tests.length === 0 || size === 0 || size > MOST_CHANGED_LINES) return [];
  const broken = await checks.run({ commit: parent, files: filesAfter(tests), test, setup });
  return [
    {
      id: `history-${id.slice(0, 10)}`,
      source: 'history',
      issue: issueFromSymptoms(broken, fix, titleOf(subject, code)),
      base_commit: parent,
      gold_patch: await writePatch(pairsOf(fix)),
      test_patch: await writePatch(pairsOf(tests)),
      test_command: test,
      setup_command: setup,
    },
  ];
}

/** What a subject says was wrong. Nothing if it says how to mend it, or holds a word that only the fix brings in. */
export function titleOf(subject: string, fix: readonly FileChange[]): string | undefined {
  const problem = SAYS_FIX.exec(subject)?.[1]?.split(SAYS_HOW)[0]?.replace(/#\d+/g, '').trim() ?? '';
  const words = problem.match(/\w{3,}/g) ?? [];
  const [before, after] = (['before', 'after'] as const).map((side) =>
    fix.map((change) => textOf(change[side]?.content)).join('\n'),
  );
  const isNew = (word: string): boolean => hasWord(after ?? '', word) && !hasWord(before ?? '', word);
  return words.length < 2 || SAYS_WHAT_TO_DO.test(problem) || words.some(isNew) ? undefined : `Bug: ${problem}`;
}
