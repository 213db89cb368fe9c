import { onTestFinished } from 'vitest';
import type { Ranking } from '../../core';
import { cartRepository } from './cart';
import { Folder } from './folder';

export function scratch() {
  const folder = Folder.temporary();
  onTestFinished(() => folder.remove());
  return folder;
}

export function cart() {
  const outer = scratch();
  return { outer, repo: cartRepository(outer) };
}

export function byId(ranking: Ranking) {
  return Object.fromEntries(ranking.candidates.map((candidate) => [candidate.id, candidate]));
}

export function jsonLines(rows: unknown[]) {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

export function parseLines(text: string) {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** A one-line change to `path`. */
export function tinyPatch(added: string, path = 'pkg/calc.py') {
  return `--- a/${path}\n+++ b/${path}\n@@ -1,2 +1,2 @@\n def area(width, height):\n-    return width + height\n+    ${added}\n`;
}
