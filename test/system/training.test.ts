import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { jsonLines, scratch } from '../support/fixtures';
import { PROJECT } from '../support/folder';
import { labelledGroups } from '../support/labelled';

test(
  'a verifier trained on labelled groups learns them out of fold, against the shipped one',
  { timeout: 600_000 },
  () => {
    const folder = scratch().write({ 'groups.jsonl': jsonLines(labelledGroups(20, true)) });
    const paths = [
      '--data',
      folder.path('groups.jsonl'),
      '--out',
      folder.path('own.onnx'),
      '--folds',
      folder.path('folds'),
    ];
    execFileSync('npx', ['tsx', 'scripts/train.ts', ...paths, '--steps', '60'], { cwd: PROJECT, stdio: 'pipe' });

    const gapClosed = (...flags: string[]) =>
      JSON.parse(folder.run(['eval', 'rank', '--format', 'json', '--data', 'groups.jsonl', ...flags]).stdout).pools[0]
        .rankers[0].gapClosed.value;
    expect([gapClosed('--folds', 'folds'), gapClosed('--verifier', 'own.onnx')]).toEqual([1, 1]);
    expect(gapClosed()).toBeLessThan(0);
  },
);
