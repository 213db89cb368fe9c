// Replays one repository's labels as decisions and exports them. Then it kills writers, and opens a store of 10,000.
// npx tsx test/benchmarks/decisions.ts DATA REPOS owner/name OUT
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { EXPORT_FORMATS } from '../../core';
import { Engine } from '../../core/engine';
import type { Workspace } from '../../core/workspace/workspace';
import { readLabelledData } from '../../lab/data/labelled-data';
import { lineOf, logPath, readDecisions } from '../../core/feedback/log';
import '../support/environment';
import { cartRepository, ISSUE } from '../support/cart';
import { Folder } from '../support/folder';
import { killWriters } from '../support/kill-writers';

const [data = '', repos = '', name = '', out = ''] = process.argv.slice(2);
const ISSUES = 24;
const DECISIONS = 10_000;

async function replay(workspace: Workspace) {
  const issues = (await readLabelledData(data)).flatMap(({ repo, issue, base_commit, candidates, groups }) => {
    const members = groups
      .map((group) => group.members.map((member) => candidates[member]!))
      .find((group) => group.length === 4 && new Set(group.map(({ resolved }) => resolved)).size === 2);
    return repo === name && members ? { issue: issue ?? '', base: base_commit ?? undefined, members } : [];
  });
  for (const { issue, base, members } of issues.slice(0, ISSUES)) {
    await workspace.rank({ issue, base, sources: members.map(({ id, patch }) => ({ id, text: patch })) });
    await workspace.decider().reject(members.filter(({ resolved }) => !resolved).map(({ id }) => id));
    await workspace.decider().choose(members.find(({ resolved }) => resolved)!.id);
  }
}

function exportAll(repo: Folder) {
  mkdirSync(out, { recursive: true });
  for (const format of EXPORT_FORMATS) {
    for (const chat of format === 'groups' ? [[]] : [[], ['--chat']]) {
      const file = join(out, `${format}${chat.length ? '-chat' : ''}.jsonl`);
      const { status, stdout, stderr } = repo.run(['export', '--format', format, '--held-out', '0.2', ...chat]);
      if (status !== 0) throw new Error(stderr);
      writeFileSync(file, stdout);
      console.log(`${file}: ${stdout.split('\n').length - 1} rows ${stderr}`);
    }
  }
}

async function openLarge(repo: Folder, workspace: Workspace) {
  const path = logPath(workspace.store!);
  const real = readFileSync(path, 'utf8').trim().split('\n');
  const lines = Array.from({ length: DECISIONS }, (_, index) => {
    const record = JSON.parse(real[index % real.length]!);
    record.data.id = `copy${index}`;
    record.data.shown.round = `round${index >> 1}`;
    return `${lineOf(record.data)}\n`;
  });
  writeFileSync(path, lines.join(''));
  console.log(`${DECISIONS} decisions, ${(statSync(path).size / 1e6).toFixed(1)} MB`);
  const last = (await readDecisions(workspace.store!)).decisions[real.length - 1]!.subjects;
  const steps = {
    'read all': () => readDecisions(workspace.store!),
    'record one': () => workspace.decider().reject(last),
    'patchjury feedback': () => Promise.resolve(repo.json('feedback', [])),
  };
  for (const [step, run] of Object.entries(steps)) {
    const times: number[] = [];
    const cpu = process.cpuUsage();
    for (let round = 0; round < 5; round++) {
      const start = performance.now();
      await run();
      times.push(performance.now() - start);
    }
    const { user, system } = process.cpuUsage(cpu);
    console.log(
      `  ${step}: median ${Math.round(times.sort((a, b) => a - b)[2]!)} ms, ${Math.round((user + system) / 5000)} ms of this process's CPU`,
    );
  }
}

async function kill(patchjury: Engine, outer: Folder) {
  const repo = cartRepository(outer);
  const workspace = await patchjury.openWorkspace(repo.root, { workingFolder: outer.root });
  await workspace.rank({ issue: ISSUE, sources: ['clamp.patch', 'stray.patch'].map((id) => ({ id, location: id })) });
  const acknowledged = await killWriters(outer, repo, 'stray.patch', { writers: 3, kills: 100 });
  const { decisions, problems } = await readDecisions(workspace.store!);
  const lost = acknowledged.filter((id) => !decisions.some((decision) => decision.id === id));
  console.log(
    `100 kills of 3 writers: ${acknowledged.length} acknowledged, ${lost.length} lost, ${decisions.length} stored, ${problems.length} damaged`,
  );
  if (lost.length > 0) process.exitCode = 1;
}

async function main() {
  const [patchjury, outer] = [new Engine({ device: 'cpu' }), Folder.temporary()];
  try {
    outer.git('clone', '-q', '--shared', resolve(repos, name), 'clone');
    const repo = outer.folder('clone');
    const workspace = await patchjury.openWorkspace(repo.root);
    await replay(workspace);
    exportAll(repo);
    await openLarge(repo, workspace);
    await kill(patchjury, outer);
  } finally {
    await patchjury.close();
    outer.remove();
  }
}

void main();
