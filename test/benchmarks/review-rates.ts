// How often each rule fires on merged, resolved and unresolved patches, and how well quality tells right from wrong.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Command } from 'commander';
import { RULES, type RankedCandidate } from '../../core';
import { Engine } from '../../core/engine';
import { estimate, resamples } from '../../lab/eval/metrics';

const { data, repos, every, hits, only } = new Command('review-rates')
  .requiredOption('--data <dir>', 'the tables tasks, candidates, groups and plausible')
  .option('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--every <n>', 'take every nth task', '1')
  .option('--only <part>', 'gold, agents or plausible')
  .option('--hits <file>', 'write every warning and error here, to read')
  .parse()
  .opts();

const table = (name: string) =>
  gunzipSync(readFileSync(join(data, `${name}.jsonl.gz`)))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const percent = (part: number, whole: number) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;
const isLoud = ({ severity }: { severity: string }) => severity !== 'info';

async function main(patchjury: Engine) {
  const ranker = await patchjury.batchRanker(repos);
  const tasks = table('tasks')
    .filter((_, index) => index % Number(every) === 0)
    .sort((a, b) => a.repo.localeCompare(b.repo));
  const seen: Record<string, (RankedCandidate & { task: string })[]> = { gold: [], resolved: [], unresolved: [] };
  const review = async (task, patches: string[]) => {
    // Defects4J's patches have approximate line numbers, and are judged on their text.
    const row = {
      ...task,
      repo: task.dataset === 'defects4j' ? null : task.repo,
      candidates: patches.map((patch, id) => ({ id, patch })),
    };
    const { candidates } = await ranker.rank(row, task.id);
    return candidates
      .toSorted((a, b) => Number(a.id) - Number(b.id))
      .map((candidate) => ({ ...candidate, task: task.id }));
  };

  for (const task of !only || only === 'gold' ? tasks.filter(({ gold_patch }) => gold_patch) : []) {
    seen.gold.push(...(await review(task, [`${task.gold_patch.replace(/\n?$/, '\n')}${task.test_patch ?? ''}`])));
  }
  if (!only || only === 'agents') {
    const candidates = new Map(
      table('candidates').map((candidate) => [`${candidate.task} ${candidate.id}`, candidate]),
    );
    const lastGroups = new Map(table('groups').map((group) => [group.task, group.candidates]));
    for (const task of tasks.filter(({ id }) => lastGroups.has(id))) {
      const group = lastGroups.get(task.id).map((id) => candidates.get(`${task.id} ${id}`));
      (
        await review(
          task,
          group.map(({ patch }) => patch),
        )
      ).forEach((result, index) => seen[group[index].resolved ? 'resolved' : 'unresolved'].push(result));
    }
  }
  const kinds = Object.entries(seen).filter(([, all]) => all.length > 0);
  const row = (title: string, cell: (all: RankedCandidate[]) => string) =>
    console.log(`| ${title} | ${kinds.map(([, all]) => cell(all)).join(' | ')} |`);
  const share = (holds: (finding: RankedCandidate['findings'][number]) => boolean) => (all: RankedCandidate[]) =>
    percent(all.filter(({ findings }) => findings.some(holds)).length, all.length);
  console.log(`| | ${kinds.map(([kind]) => kind).join(' | ')} |`);
  row('Patches', (all) => String(all.length));
  row('Read against their repository', (all) =>
    String(all.filter(({ checked, status }) => checked && status !== 'does-not-apply').length),
  );
  row(
    'Any error',
    share(({ severity }) => severity === 'error'),
  );
  row('Any warning or error', share(isLoud));
  row('Any warning or error, with the repository', (all) => share(isLoud)(all.filter(({ checked }) => checked)));
  for (const { name } of RULES) {
    row(
      `\`${name}\``,
      (all) =>
        `${share((finding) => finding.rule === name && isLoud(finding))(all)} (${share(({ rule }) => rule === name)(all)})`,
    );
  }
  if (hits) {
    const lines = kinds.flatMap(([kind, all]) =>
      all.flatMap(({ task, findings }) =>
        findings.filter(isLoud).map((finding) => JSON.stringify({ kind, task, ...finding })),
      ),
    );
    writeFileSync(hits, lines.join('\n'));
  }

  if (only && only !== 'plausible') return;
  const plausible = table('plausible');
  const byTask: { score: number; correct: boolean }[][] = [];
  for (const task of tasks) {
    const rows = plausible.filter((one) => one.task === task.id);
    const scored = [];
    for (const { patch, correct } of rows)
      scored.push({ correct, score: (await review(task, [patch]))[0].quality?.score ?? 1 });
    if (scored.length) byTask.push(scored);
  }
  const auc = (all: (typeof byTask)[number]) => {
    const wrong = all.filter(({ correct }) => !correct);
    const beaten = new Map(
      [...new Set(all.map(({ score }) => score))].map((score) => [
        score,
        wrong.reduce((sum, other) => sum + (Math.sign(score - other.score) + 1) / 2, 0),
      ]),
    );
    return (
      all.reduce((sum, { correct, score }) => sum + (correct ? beaten.get(score)! : 0), 0) /
      (wrong.length * (all.length - wrong.length))
    );
  };
  const { value, low, high } = estimate(
    resamples(byTask.length).map((draw) => auc(draw.flatMap((index) => byTask[index]))),
  );
  const flagged = (correct: boolean) => {
    const some = byTask.flat().filter((one) => one.correct === correct);
    return `${percent(some.filter(({ score }) => score < 5).length, some.length)} of ${some.length}`;
  };
  console.log(
    `\nplausible: AUC ${value.toFixed(3)} [${low.toFixed(3)}, ${high.toFixed(3)}]; below 5: ${flagged(true)} right, ${flagged(false)} wrong`,
  );
}

const patchjury = new Engine({ device: 'cpu' });
void main(patchjury).finally(() => patchjury.close());
