// Reading, throughput and cold start, on a folder of labelled data. Peak memory comes from GNU time.
import { spawnSync } from 'node:child_process';
import { Command } from 'commander';
import { Patchjury, readLabelledData } from '../../core';
import { PatchError } from '../../core/patch/model';
import { readPatch } from '../../core/patch/read';
import { CLI, Folder } from '../support/folder';

const COLD_RUNS = 9;
const WARM_UP = '--- /dev/null\n+++ b/django/warm_up.py\n@@ -0,0 +1 @@\n+warm_up = 1\n';

const { data, repos } = new Command('npm run benchmark --')
  .requiredOption('--data <path>', 'labelled groups')
  .option('--repos <dir>', 'repositories as <dir>/owner/name, to time a cold ranking against one')
  .parse()
  .opts();

function measure(folder: Folder, args: string[], env = {}) {
  const start = performance.now();
  const { status, stderr } = spawnSync('/usr/bin/time', ['-f', '%M', process.execPath, CLI, ...args], {
    cwd: folder.root,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`patchjury ${args.join(' ')} failed: ${stderr}`);
  return {
    seconds: (performance.now() - start) / 1000,
    megabytes: Math.round(Number(stderr.trim().split('\n').at(-1)) / 1024),
  };
}

function reportReading(patches: string[]) {
  const outcomes = new Map<string, number>();
  for (const patch of patches) {
    let outcome;
    try {
      outcome = readPatch(patch).recoveries.length ? 'read, recovered' : 'read';
    } catch (error) {
      if (!(error instanceof PatchError)) throw error;
      outcome = `refused: ${error.reason}`;
    }
    outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
  }
  console.log(`${patches.length} patches`);
  for (const [outcome, count] of outcomes) console.log(`  ${String(count).padStart(6)} ${outcome}`);
}

async function main(folder: Folder) {
  const issues = await readLabelledData(data);
  reportReading(issues.flatMap(({ candidates }) => candidates.map(({ patch }) => patch)));

  const rows = issues.flatMap(({ id, issue, repo, base_commit, groups, candidates }) =>
    groups.map(({ members }) => ({
      id,
      issue,
      repo,
      base_commit,
      candidates: members.map((member) => candidates[member]),
    })),
  );
  const patchCount = rows.reduce((count, row) => count + row.candidates.length, 0);
  folder.write({ 'batch.jsonl': rows.map((row) => JSON.stringify(row)).join('\n') });
  const batch = measure(folder, ['rank', '--batch', 'batch.jsonl']);
  console.log(
    `rank --batch: ${patchCount} patches, ${Math.round(patchCount / batch.seconds)} a second, ${batch.megabytes} MB`,
  );

  const eights = rows.filter((row) => row.candidates.length === 8 && row.repo === 'django/django');
  const sample = Array.from(
    { length: COLD_RUNS },
    (_, index) => eights[Math.floor((index * eights.length) / COLD_RUNS)],
  );
  const cold = (title: string, inRepository: boolean, env = {}) => {
    const runs = sample.map(({ issue, repo, base_commit, candidates }) => {
      folder.write({
        'issue.md': issue ?? '',
        ...Object.fromEntries(candidates.map(({ patch }, index) => [`p/${index}.patch`, patch])),
      });
      const where = inRepository ? ['--repo', `${repos}/${repo}`, '--base', base_commit!] : [];
      return measure(folder, ['rank', '--issue', 'issue.md', ...where, 'p'], env);
    });
    const seconds = runs.map((run) => run.seconds).sort((a, b) => a - b);
    const memory = Math.max(...runs.map((run) => run.megabytes));
    console.log(
      `8 patches, cold, ${title}: median ${seconds[COLD_RUNS >> 1].toFixed(2)} s, slowest ${seconds.at(-1)!.toFixed(2)} s, ${memory} MB`,
    );
  };
  cold('text alone', false);
  cold('text alone, WebAssembly', false, { PATCHJURY_ONNXRUNTIME: 'wasm' });
  if (!repos) return;
  cold('against Django', true);

  // Warm: the process has seen the commit, but none of the eight patches.
  const patchjury = new Patchjury();
  const ranker = await patchjury.batchRanker(repos);
  const times = [];
  for (const row of sample) {
    await ranker.rank({ ...row, candidates: [{ id: 'warm-up', patch: WARM_UP }] }, row.id);
    const start = performance.now();
    await ranker.rank(row, row.id);
    times.push(Math.round(performance.now() - start));
  }
  await patchjury.close();
  times.sort((a, b) => a - b);
  console.log(
    `8 patches ranked and reviewed against Django, warm: median ${times[COLD_RUNS >> 1]} ms, slowest ${times.at(-1)} ms`,
  );
}

const scratch = Folder.temporary();
void main(scratch).finally(() => scratch.remove());
