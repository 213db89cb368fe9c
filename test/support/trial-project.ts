import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import type { Control, TrialCandidate, TrialOptions } from '../../core';
import { applyPatch } from '../../core/patch/apply';
import { identityOfChanges } from '../../core/patch/identity';
import { readPatch } from '../../core/patch/read';
import { CommitTree } from '../../core/repo/commit-tree';
import { runTrial } from '../../core/trial/trial';
import { scratch } from './fixtures';
import type { Files, Folder } from './folder';

export const NODE_TEST = 'node --test --test-reporter=tap';

export const totalModule = (body: string, more = '') => `exports.total = (price, voucher) => ${body};\n${more}`;

/** A file for `node --test`, from the names of tests and what each must find true. */
export function nodeTests(tests: Record<string, string>) {
  const head = "const { test } = require('node:test');\nconst assert = require('node:assert');\n";
  const cases = Object.entries(tests).map(([name, claim]) => `test('${name}', () => {\n  assert.ok(${claim});\n});\n`);
  return `${head}const cart = require('../cart');\n${cases.join('')}`;
}

export const SUBTRACTS = { subtracts: 'cart.total(5, 2) === 3' };
export const SHOP = { 'cart.js': totalModule('price - voucher'), 'test/cart.test.js': nodeTests(SUBTRACTS) };

/** A repository, and an empty temporary folder that trials will use. */
export function trialProject(files: Files) {
  const outer = scratch();
  const repo = outer.folder('repo').init(files);
  const temporary = outer.folder('tmp');
  vi.stubEnv('TMPDIR', temporary.root);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { outer, repo, temporary, leftovers: () => readdirSync(temporary.root) };
}

export async function candidatesOf(repo: Folder, edits: Record<string, Files>) {
  const commit = repo.git('rev-parse', 'HEAD').trim();
  const candidates: TrialCandidate[] = [];
  for (const [id, files] of Object.entries(edits)) {
    const { changes } = await applyPatch(readPatch(repo.diff(files).toString()), new CommitTree(repo.root, commit));
    candidates.push({ id, hash: identityOfChanges(changes), base: { root: repo.root, commit }, changes });
  }
  return candidates;
}

export async function tryCandidates(candidates: TrialCandidate[], options: TrialOptions, control: Control = {}) {
  const result = await runTrial(candidates, options, control);
  const entries = [...result.candidates].map(
    ([id, { trial, observations }]) => [id, { ...trial, observations }] as const,
  );
  return { report: result.report, of: Object.fromEntries(entries) };
}

export async function tryEdits(repo: Folder, edits: Record<string, Files>, options: TrialOptions, control?: Control) {
  return tryCandidates(await candidatesOf(repo, edits), options, control);
}

export function isAlive(pid: string) {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' });
  return stdout.trim() !== '' && !stdout.trim().startsWith('Z');
}

/** A command that leaves a child in the background and another in a session of its own, and writes down their ids. */
export function spawner(outer: Folder) {
  const script = `for (const detached of [false, true]) {
    const child = require('child_process').spawn('sleep', ['300'], { detached, stdio: 'inherit' });
    require('fs').appendFileSync(${JSON.stringify(outer.path('pids'))}, child.pid + '\\n');
    child.unref();
  }`;
  outer.write({ 'spawn.js': script, pids: '' });
  return { command: `node ${outer.path('spawn.js')}`, pids: () => outer.read('pids').split('\n').filter(Boolean) };
}
