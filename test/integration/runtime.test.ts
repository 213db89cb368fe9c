import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ONNX_RUNTIME_VERSION } from '../../core/inference/runtime';
import { expectAgreementWithCpu } from '../support/devices';
import { scratch, tinyPatch } from '../support/fixtures';
import { PROJECT } from '../support/folder';

test('WebAssembly agrees with the CPU, and says that it has no GPU', () => {
  const { device, stderr } = expectAgreementWithCpu('gpu', { PATCHJURY_ONNXRUNTIME: 'wasm' });
  expect(device).toMatchObject({ runtime: 'wasm', fellBack: true, reason: 'this runtime has no GPU provider' });
  expect(stderr).toContain('through WebAssembly');
});

test('--device gpu uses a GPU or says that it did not', () => {
  const { device, stderr } = expectAgreementWithCpu('gpu', {});
  expect(stderr.includes('Running on the CPU')).toBe(['cpu', 'wasm'].includes(device.provider));
});

test('a native binary that will not load gives way to WebAssembly, and doctor says why', () => {
  const copy = scratch().write({
    [`dist/onnxruntime/bin/napi-v6/${process.platform}/${process.arch}/onnxruntime_binding.node`]: 'not a library',
    'a.patch': tinyPatch('return 1'),
  });
  const built = ['cli.js', 'main.js', 'onnxruntime/native', 'onnxruntime/wasm'].map((name) => `dist/${name}`);
  for (const name of ['package.json', 'models', ...built]) {
    cpSync(join(PROJECT, name), copy.path(name), { recursive: true });
  }
  const run = (...args: string[]) =>
    spawnSync(process.execPath, ['dist/cli.js', ...args], { cwd: copy.root, encoding: 'utf8' });
  expect(run('rank', 'a.patch')).toMatchObject({ status: 0, stderr: expect.stringContaining('WebAssembly') });
  expect(run('doctor').stdout).toMatch(/native ONNX Runtime did not load.*npm install/s);
});

test("a runtime of the user's own is used, and one that is not there is reported", () => {
  const folder = scratch();
  const doctor = (runtime: string) => folder.json('doctor', [], { env: { PATCHJURY_ONNXRUNTIME: runtime } }).device;
  expect(doctor(PROJECT)).toMatchObject({ runtime: 'native', problems: [] });
  expect(doctor(folder.root)).toMatchObject({ fellBack: true, problems: [expect.stringContaining('did not load')] });
});

test('doctor times the verifier on each provider, and says why one cannot run', () => {
  const { groupSizes, verifier } = scratch().json('doctor', ['--benchmark']).benchmark;
  expect(verifier[0]).toMatchObject({ provider: 'cpu', agrees: true, runMs: groupSizes.map(() => expect.any(Number)) });
  expect(verifier.length).toBeGreaterThan(1);
  for (const { problem, agrees } of verifier) expect(agrees ?? problem).toBeTruthy();
});

test('doctor names the version of the runtime that is bundled', () => {
  const { devDependencies } = JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8'));
  expect([devDependencies['onnxruntime-node'], devDependencies['onnxruntime-web']]).toEqual([
    ONNX_RUNTIME_VERSION,
    ONNX_RUNTIME_VERSION,
  ]);
});
