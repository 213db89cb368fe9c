import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Encoders } from '../../core/inference/encoder';
import { ModelSession } from '../../core/inference/session';
import { Models } from '../../core/llm/models';
import { sampleInputs } from '../../core/evidence/verifier/verifier';
import { swiftShaderManifest } from '../support/chromium';
import { expectAgreementWithCpu } from '../support/devices';
import { scratch } from '../support/fixtures';
import { PROJECT } from '../support/folder';
import { tinyChatModel } from '../support/tiny-chat-model';
import { tinyEncoder } from '../support/tiny-encoder';

test('WebGPU on SwiftShader agrees with the CPU', () => {
  const { device } = expectAgreementWithCpu('gpu', { VK_ICD_FILENAMES: swiftShaderManifest() });
  expect(device).toMatchObject({ provider: 'webgpu', fellBack: false });
});

test('once the CPU has been busy enough, auto races the GPU and keeps the faster', async () => {
  process.env.VK_ICD_FILENAMES = swiftShaderManifest();
  const model = readFileSync(join(PROJECT, 'models', 'verifier.onnx'));
  const session = await ModelSession.open(model, 'auto', sampleInputs(), { fewestValues: 0, totalMs: 0 });
  expect(session.device.reason).toContain('too small');
  await session.run(sampleInputs(8));
  const [, gpuMs, cpuMs] = /took ([\d.]+) ms on webgpu and ([\d.]+) ms/.exec(session.device.reason)!.map(Number);
  expect(session.device.provider).toBe(gpuMs < cpuMs ? 'webgpu' : 'cpu');
  await session.close();
});

test('an encoder takes the GPU unasked, and agrees with the CPU', async () => {
  process.env.VK_ICD_FILENAMES = swiftShaderManifest();
  const results = [];
  for (const device of ['auto', 'cpu'] as const) {
    const encoders = new Encoders(device);
    results.push(await encoders.embed(scratch().write(tinyEncoder()).root, ['a slow refund'], 16));
    await encoders.close();
  }
  expect(results.map(({ device }) => device?.provider)).toEqual(['webgpu', 'cpu']);
  const [onGpu, onCpu] = results.map(({ vectors }) => [...vectors[0]]);
  expect(onGpu).toEqual(onCpu.map((value) => expect.closeTo(value, 5)));
});

test('a language model takes the GPU unasked', async () => {
  process.env.VK_ICD_FILENAMES = swiftShaderManifest();
  const models = new Models();
  const check = await models.check({ model: `local:${scratch().write(tinyChatModel()).root}` });
  await models.close();
  expect(check).toMatchObject({ callsTools: true, device: { provider: 'webgpu' } });
});
