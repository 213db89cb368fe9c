// Seeds faults into merged patches, and counts those that draw a warning or an error which the patch alone does not.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Command } from 'commander';
import { createTwoFilesPatch } from 'diff';
import { Engine } from '../../core/engine';
import { applyPatch } from '../../core/patch/apply';
import { roleOf } from '../../core/patch/file-roles';
import { patchFromChanges } from '../../core/patch/from-changes';
import { readPatch } from '../../core/patch/read';
import { askGit } from '../../core/repo/git';
import { Repository } from '../../core/repo/repository';
import { parametersOf } from '../../core/repo/signatures';
import { SyntaxReader } from '../../core/repo/syntax';
import { fieldOf, statementsOf } from '../../core/repo/syntax-tree';
import { changedSymbols } from '../../core/evidence/review/changed-symbols';
import { reviewedFiles } from '../../core/evidence/review/reviewed-file';
import { FAULTS, type Language, type Site } from './faults';

const FAULTS_IN_A_PATCH = 7;
const LANGUAGES: Record<string, Language> = {
  python: 'python',
  javascript: 'script',
  typescript: 'script',
  go: 'go',
  java: 'java',
  rust: 'rust',
  'c/c++': 'cpp',
};

const { data, repos, every, from } = new Command('review-seeded')
  .requiredOption('--data <dir>', 'holds the tasks table')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--every <n>', 'take every nth task', '12')
  .option('--from <n>', 'the first task to take', '0')
  .parse()
  .opts();

const syntax = new SyntaxReader();
const patchjury = new Engine();

async function siteIn(task, gold: string): Promise<Site | undefined> {
  const repository =
    task.base_commit && task.dataset !== 'defects4j' ? await Repository.at(join(repos, task.repo)) : undefined;
  if (!repository || !(await repository.commitOf(task.base_commit))) return undefined;
  const { changes } = await applyPatch(readPatch(gold), repository.treeAt(task.base_commit));
  const test = changes.find(
    ({ path, before, after }) => before && after && roleOf({ path, kind: 'modify' }) === 'test',
  );

  for (const {
    file,
    after: [definition],
    before,
  } of (await reviewedFiles(patchFromChanges(changes), changes, syntax)).flatMap(changedSymbols)) {
    const [tree, language] = [file.after?.tree, LANGUAGES[file.language ?? '']];
    if (
      !tree ||
      !language ||
      file.role !== 'source' ||
      !before.length ||
      !definition?.callable ||
      tree.source.text.includes('\r')
    )
      continue;
    const body = statementsOf(fieldOf(definition.callable, 'body')).flatMap((node) =>
      node.type === 'statement_list' ? statementsOf(node) : node,
    );
    const statement = body
      .slice(1)
      .find((node) => tree.lineOf(node) === tree.endLineOf(node) && tree.lineOf(node) > tree.endLineOf(body[0]));
    if (!statement || tree.lineOf(body[0]) === tree.lineOf(definition.node)) continue;
    const lines = tree.source.text.split('\n');
    const at = tree.lineOf(statement) - 1;
    const grep = await askGit(
      repository.root,
      ['grep', '-hE', `\\b${definition.name}\\(`, task.base_commit, '--', `*.${file.path.split('.').at(-1)}`],
      { env: { GIT_LITERAL_PATHSPECS: '0' } },
    );
    const mentions = (grep ?? '').split('\n').filter((line) => !/^\s*(#|\/\/|\*|>>>)/.test(line));
    const calls = mentions.filter(
      (line) =>
        new RegExp(String.raw`(\.|::|[=(,] ?|return |^\s*)${definition.name}\(`).test(line) &&
        !/\)\s*(: [^=]+)?\{$/.test(line),
    );
    return {
      language,
      path: file.path,
      lines,
      definition,
      at,
      bodyStart: tree.lineOf(body[0]) - 1,
      indent: /^\s*/.exec(lines[at])![0],
      parameter: parametersOf(definition, tree)[0]?.name,
      isCalled: calls.length > 0 && mentions.length === calls.length + 1 && !definition.name.startsWith('__'),
      issue: task.issue,
      test: test && { path: test.path, lines: test.after!.content.toString().split('\n') },
    };
  }
  return undefined;
}

async function main() {
  const tasks = gunzipSync(readFileSync(join(data, 'tasks.jsonl.gz')))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const ranker = await patchjury.batchRanker(repos);
  const results: { fault: string; language: string; caught: boolean }[] = [];
  const names = Object.keys(FAULTS);
  let turn = 0;

  for (const task of tasks
    .filter(({ gold_patch }, index) => gold_patch && index % Number(every) === Number(from))
    .sort((a, b) => a.repo.localeCompare(b.repo))) {
    const gold = [task.gold_patch, task.test_patch].map((patch) => (patch ? patch.replace(/\n?$/, '\n') : '')).join('');
    const site = await siteIn(task, gold).catch(() => undefined);
    if (!site) continue;
    const loudIn = async (patch: string) => {
      const [candidate] = (await ranker.rank({ ...task, candidates: [{ id: 'c', patch }] }, task.id)).candidates;
      if (candidate.status === 'does-not-apply') throw new Error(`${task.id}: ${candidate.error}`);
      return candidate.findings.filter(({ severity }) => severity !== 'info').map(({ fingerprint }) => fingerprint);
    };
    const known = await loudIn(gold);
    for (let count = 0; count < FAULTS_IN_A_PATCH; count++) {
      const fault = names[turn++ % names.length];
      for (const [path, lines] of Object.entries(FAULTS[fault](site) ?? {})) {
        const old = [site, site.test].find((file) => file?.path === path)?.lines.join('\n');
        const seeded = createTwoFilesPatch(
          old === undefined ? '/dev/null' : `a/${path}`,
          `b/${path}`,
          old ?? '',
          lines.join('\n'),
        );
        const caught = (await loudIn(gold + seeded)).some((fingerprint) => !known.includes(fingerprint));
        results.push({ fault, language: site.language, caught });
        if (!caught) console.error(`missed: ${fault} in ${task.id} ${path} ${site.definition.fullName}`);
      }
    }
  }
  const report = (title: string, some: typeof results) =>
    console.log(
      `| ${title} | ${some.length} | ${((100 * some.filter(({ caught }) => caught).length) / some.length).toFixed(1)}% |`,
    );
  report('All', results);
  for (const language of new Set(Object.values(LANGUAGES)))
    report(
      language,
      results.filter((result) => result.language === language),
    );
  for (const name of names)
    report(
      name,
      results.filter(({ fault }) => fault === name),
    );
}

void main().finally(() => Promise.all([patchjury.close(), syntax.close()]));
