import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { grepFiles } from '../../core/authors/built-in/access';
import { textOf } from '../../core/authors/built-in/file-text';
import { languageOf } from '../../core/patch/file-roles';
import { hasWord } from '../../core/repo/words';
import { git, splitOnNul } from '../../core/repo/git';
import type { Repository } from '../../core/repo/repository';
import { isBuiltIn } from '../../core/evidence/review/known-names';
import { Refusal, type Placed, type Proposal } from './proposal';

const PATH = /^[\w@.][\w@./-]*\.\w+$/;
const NAME = /^([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)(\(.*\))?$/;
const MOST_NAMES = 20;
const LONGEST_WORD = 300;

/** The words of a text that name a file of code in the project. "Node.js" does not. */
function pathsIn(words: readonly string[]): string[] {
  return words
    .filter((word) => word.length < LONGEST_WORD && PATH.test(word) && languageOf(word))
    .filter((word) => !/^[A-Z]\w*\.js$|^\w\.\w$|(^|\/)(\.\.|node_modules|site-packages)\//.test(word))
    .map((word) => posix.normalize(word));
}

/** A command that builds or writes something may run a file that is not there yet. */
function pathsRunBy({ test_command: test, setup_command: setup }: Proposal): string[] {
  if (setup !== undefined || /[>;&|]|\s-[ce]\s/.test(test)) return [];
  return pathsIn(test.split(/\s+/).map((word) => word.replace(/^["']|["']$/g, '').split('::')[0] ?? ''));
}

/** Calls, and names that cannot be plain words. Each is given by its last part. */
function namesIn(prose: string): string[] {
  return [...prose.matchAll(/`([^`\n]{1,200})`/g)].flatMap(([, quoted = '']) => {
    const [, name = '', call] = NAME.exec(quoted) ?? [];
    const last = name.split('.').at(-1) ?? '';
    const isCode = call !== undefined || /_|[a-z][A-Z]/.test(last);
    return isCode && !/(Error|Exception|Warning)$/.test(last) && !isBuiltIn(last, true) && !isBuiltIn(last, false)
      ? last
      : [];
  });
}

/** What the task names must exist. That its commit does and its patches apply was seen in placing it. */
export async function checkGrounding(
  proposal: Proposal,
  { commit, bug, fix, tests }: Placed,
  repository: Repository,
  signal?: AbortSignal,
): Promise<void> {
  // Fenced text is output or an example. The issue of a real fix may speak of anything, such as its author's own code.
  const prose =
    bug.length > 0
      ? proposal.issue
          .split('```')
          .filter((_, index) => index % 2 === 0)
          .join('\n')
      : '';
  const changes = [...bug, ...fix, ...tests];
  const words = prose.split(/[\s`'"(),:;]+/).map((word) => word.replace(/[.!?]$/, ''));
  const named = { 'its check': pathsRunBy(proposal), 'its issue': pathsIn(words) };
  if (Object.values(named).flat().length > 0) {
    const listing = await git(repository.root, ['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit], {
      signal,
    });
    const paths = [...splitOnNul(listing), ...changes.map(({ path }) => path)].map((path) => `/${path}`);
    for (const [who, wanted] of Object.entries(named)) {
      const missing = wanted
        .slice(0, MOST_NAMES)
        .find((name) => !paths.some((path) => path.endsWith(`/${name}`)) && !existsSync(join(repository.root, name)));
      if (missing !== undefined) throw new Refusal('grounding', `${who} names a file that does not exist`, missing);
    }
  }
  for (const name of [...new Set(namesIn(prose))].slice(0, MOST_NAMES)) {
    if (changes.some(({ after }) => hasWord(textOf(after?.content), name))) continue;
    if ((await grepFiles(repository, commit, ['-w', '-F', '-e', name], signal)).length === 0)
      throw new Refusal('grounding', 'its issue names code that does not exist', name);
  }
}
