// How many of a data set's patches can be read, and how fast `rank --batch` ranks its groups on their text.
import { Command } from 'commander';
import { readLabelledData } from '../../lab/data/labelled-data';
import { PatchError } from '../../core/patch/model';
import { readPatch } from '../../core/patch/read';
import { CLI, Folder } from '../support/folder';
import { runNode } from './timing';

const { data, beside } = new Command()
  .requiredOption('--data <path>', 'labelled groups')
  .option('--beside <cli>', "another build's dist/cli.js")
  .parse()
  .opts();

function outcomeOf(patch: string) {
  try {
    return readPatch(patch).recoveries.length ? 'read, recovered' : 'read';
  } catch (error) {
    if (error instanceof PatchError) return `refused: ${error.reason}`;
    throw error;
  }
}

async function main(folder: Folder) {
  const issues = await readLabelledData(data);
  const outcomes = issues.flatMap(({ candidates }) => candidates.map(({ patch }) => outcomeOf(patch)));
  console.log(`${outcomes.length} patches`);
  for (const outcome of new Set(outcomes))
    console.log(`  ${String(outcomes.filter((other) => other === outcome).length).padStart(6)} ${outcome}`);

  const rows = issues.flatMap(({ id, issue, groups, candidates }) =>
    groups.map(({ members }) => ({ id, issue, candidates: members.map((member) => candidates[member]) })),
  );
  folder.write({ 'batch.jsonl': rows.map((row) => JSON.stringify(row)).join('\n') });
  const count = rows.reduce((sum, row) => sum + row.candidates.length, 0);
  for (const cli of beside ? [CLI, beside] : [CLI]) {
    const start = performance.now();
    const { megabytes } = runNode([cli, 'rank', '--batch', folder.path('batch.jsonl')]);
    const rate = Math.round((1000 * count) / (performance.now() - start));
    console.log(`${cli} rank --batch: ${count} patches, ${rate} a second, ${megabytes} MB`);
  }
}

const scratch = Folder.temporary();
void main(scratch).finally(() => scratch.remove());
