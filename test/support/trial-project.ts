import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import type { Control, TrialCandidate, TrialOptions } from '../../core';
import { applyPatch } from '../../core/patch/apply';
import { identityOfChanges } from '../../core/patch/identity';
import { readPatch } from '../../core/patch/read';
import { CommitTree } from '../../core/repo/commit-tree';
import { runTrial } from '../../core/evidence/tests/trial';
import { CONFINEMENT } from './confinement';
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
  const result = await runTrial(candidates, { ...CONFINEMENT, ...options }, control);
  const entries = [...result.candidates].map(
    ([id, { trial, observations }]) => [id, { ...trial, observations }] as const,
  );
  return { report: result.report, of: Object.fromEntries(entries) };
}

export async function tryEdits(repo: Folder, edits: Record<string, Files>, options: TrialOptions, control?: Control) {
  return tryCandidates(await candidatesOf(repo, edits), options, control);
}

/** A long sleep that can be found from outside a sandbox, where its process has another id. Only Linux can tell. */
export function sleeper() {
  const seconds = `300.${randomInt(1e9)}`;
  const isOurs = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { seconds, command: `sleep ${seconds}`, alive: () => readdirSync('/proc').filter(isOurs).length };
}

/** A command that leaves a child in the background and another in a session of its own. */
export function spawner(outer: Folder) {
  const { seconds, alive } = sleeper();
  const script = `for (const detached of [false, true])
    require('child_process').spawn('sleep', ['${seconds}'], { detached, stdio: 'inherit' }).unref();`;
  outer.write({ 'spawn.js': script });
  return { command: `node ${outer.path('spawn.js')}`, alive };
}
