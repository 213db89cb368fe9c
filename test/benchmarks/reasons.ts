// How many of a ranking's sentences are false, on labelled groups of Python patches whose repositories are at hand.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { applyPatch, parsePatch } from 'diff';
import { roleOf } from '../../core/patch/file-roles';
import { readLabelledData } from '../../lab/data/labelled-data';
import { claimsIn, type Claim, type Texts } from '../support/claims';
import { CLI } from '../support/folder';

const { data, repos, every, from, cli, fitted, show } = new Command('reasons')
  .requiredOption('--data <dir>', 'labelled groups')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--every <n>', 'take every nth group', '10')
  .option('--from <n>', 'starting with this one', '0')
  .option('--cli <files...>', 'the builds to rank with', [CLI])
  .option('--fitted', 'let the ranking read the repositories too')
  .option('--show', 'print each false sentence')
  .parse()
  .opts();

const run = (program: string, args: string[], input?: string) =>
  execFileSync(program, args, { input, encoding: 'utf8', maxBuffer: 2 ** 30, stdio: 'pipe' });

/** Throws unless the patch applies exactly, and all its source is Python. */
function sourceAfter(patch: string, read: (path: string) => string): Texts {
  const after: Texts = {};
  for (const file of parsePatch(patch)) {
    const isNew = file.oldFileName === '/dev/null';
    const path = (isNew ? file.newFileName : file.oldFileName)!.slice(2);
    if (!['source', 'config'].includes(roleOf({ path, kind: isNew ? 'add' : 'modify' }))) continue;
    const text = path.endsWith('.py') && applyPatch(isNew ? '' : read(path), file);
    if (text === false) throw new Error(path);
    after[path] = text;
  }
  return after;
}

async function main() {
  const issues = (await readLabelledData(data)).filter(({ repo }) => repo && existsSync(join(repos, repo)));
  const sampled = issues
    .flatMap((issue) => issue.groups.map(({ members }) => ({ issue, members })))
    .filter((_, index) => index % Number(every) === Number(from));
  const groups = sampled.flatMap(({ issue: { id, issue, repo, base_commit, candidates }, members }) => {
    const before: Texts = {};
    const read = (path: string) =>
      (before[path] ??= run('git', ['-C', join(repos, repo!), 'show', `${base_commit}:${path}`]));
    const row = {
      id,
      issue,
      repo,
      base_commit,
      candidates: members.map((at, id) => ({ id, patch: candidates[at].patch })),
    };
    try {
      return { row, before, afters: row.candidates.map(({ patch }) => sourceAfter(patch, read)) };
    } catch {
      return [];
    }
  });
  console.log(`${groups.length} of ${sampled.length} groups can be checked.`);

  for (const build of cli) {
    const rows = groups.map(({ row }) => JSON.stringify(row)).join('\n');
    const output = run(process.execPath, [build, 'rank', '--batch', '-', ...(fitted ? ['--repos', repos] : [])], rows);
    let [candidates, reasons] = [0, 0];
    const claims = output
      .trim()
      .split('\n')
      .flatMap((line, index): Claim[] => {
        const { row, before, afters } = groups[index];
        const group = JSON.parse(line)
          .candidates.filter(({ status }) => status !== 'unreadable')
          .map((one) => ({ ...one, after: afters[one.id] }));
        candidates += group.length;
        reasons += group.flatMap((one) => one.reasons).length;
        const found = claimsIn(row.issue, before, group);
        if (show) for (const { kind, text, isTrue } of found) if (!isTrue) console.log(`${row.id}  ${kind}: ${text}`);
        return found;
      });
    const tally = (some: Claim[]) => ({ claims: some.length, false: some.filter(({ isTrue }) => !isTrue).length });
    const kinds = [...new Set(claims.map(({ kind }) => kind))].sort();
    console.log(`${build}: ${reasons} reasons for ${candidates} candidates`);
    console.table({
      ...Object.fromEntries(kinds.map((name) => [name, tally(claims.filter(({ kind }) => kind === name))])),
      'all reasons': tally(claims.filter(({ kind }) => kind !== 'does')),
    });
  }
}

void main();
