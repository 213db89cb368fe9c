import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cosine, Encoders, encoderStatus } from '../../core/inference/encoder';
import { fetchModel } from '../../core/inference/model-files';
import type { DeviceChoice } from '../../core/inference/session';
import { Verifier } from '../../core/evidence/verifier/verifier';
import { scratch } from '../support/fixtures';
import { standInHub } from '../support/hub';
import { tinyEncoder } from '../support/tiny-encoder';

const NAME = 'test/tiny';
const FILES = tinyEncoder();
const WEIGHTS = FILES['onnx/model.onnx'];
const BYTES = Object.values(FILES).reduce((total, bytes) => total + bytes.length, 0);

const fetchTiny = (control = {}) => fetchModel(NAME, ['fp32'], control);
const weightsIn = ({ folder }: { folder: string }) => readFileSync(join(folder, 'onnx', 'model.onnx'));

const untilMissing = (bytes: number) =>
  vi.waitUntil(async () => (await encoderStatus(NAME)).bytesToDownload === bytes, { timeout: 30_000, interval: 10 });

function encoders(device: DeviceChoice = 'cpu') {
  const opened = new Encoders(device);
  onTestFinished(() => opened.close());
  return opened;
}

async function expectSynonyms(from: Encoders, model: string) {
  const { vectors, device } = await from.embed(model, ['Refund', 'money', 'a photo'], 16);
  expect(vectors.map((vector) => cosine(vector, vectors[0]))).toEqual([1, 1, 0].map((one) => expect.closeTo(one, 2)));
  return device;
}

describe('fetching', () => {
  test('tells the size first, takes only what is needed, and then works with no hub', async () => {
    const unneeded = { 'model.safetensors': Buffer.alloc(9), 'onnx/model_q4.onnx': Buffer.alloc(9) };
    const hub = await standInHub({ [NAME]: { ...unneeded, ...FILES } });
    vi.stubEnv('HF_TOKEN', 'made-up');
    expect(await encoderStatus(NAME)).toMatchObject({ source: 'hub', ready: false, bytesToDownload: BYTES });
    expect(hub.cache.snapshot()).toEqual({});

    const progress: string[] = [];
    await fetchTiny({ onProgress: (message: string) => progress.push(message) });
    expect(progress.at(-1)).toBe('Downloading test/tiny: 100% of 1 MB');
    expect(hub.requests.flatMap(({ url }) => url.split('/resolve/main/').slice(1))).toEqual(Object.keys(FILES));
    expect(new Set(hub.requests.map(({ authorization }) => authorization))).toEqual(new Set(['Bearer made-up']));

    hub.stop();
    expect(await encoderStatus(NAME)).toMatchObject({ ready: true, bytes: BYTES, bytesToDownload: 0 });
    expect(await expectSynonyms(encoders(), NAME)).toMatchObject({ runtime: 'native', provider: 'cpu' });
  });

  test.each([false, true])('resumes after a cancel (the hub ignores ranges: %s)', async (ignoresRanges) => {
    const hub = Object.assign(await standInHub({ [NAME]: FILES }), { ignoresRanges });
    hub.sendWeights = (response, bytes) => response.write(bytes.subarray(0, 100));
    const cancel = new AbortController();
    const fetching = fetchTiny({ signal: cancel.signal });
    await untilMissing(WEIGHTS.length - 100);
    cancel.abort();
    await expect(fetching).rejects.toMatchObject({ name: 'AbortError' });

    hub.sendWeights = (response, bytes) => response.end(bytes);
    expect(weightsIn(await fetchTiny())).toEqual(WEIGHTS);
    expect(hub.requests.at(-1)?.range).toBe('bytes=100-');
  });

  test('carries on over cut connections, and gives up once nothing arrives', async () => {
    const hub = await standInHub({ [NAME]: FILES });
    hub.sendWeights = (response) => response.write('', () => response.socket?.end());
    await expect(fetchTiny()).rejects.toThrow(/The download of test\/tiny was cut/);
    hub.sendWeights = async (response, bytes) => {
      if (bytes.length <= 50) return response.end(bytes);
      response.write(bytes.subarray(0, 50));
      await untilMissing(bytes.length - 50);
      return response.destroy();
    };
    expect(weightsIn(await fetchTiny())).toEqual(WEIGHTS);
  });

  test('refuses damaged bytes, and replaces a file that was cut short in the cache', async () => {
    const hub = await standInHub({ [NAME]: FILES });
    hub.sendWeights = (response, bytes) => response.end(Buffer.alloc(bytes.length));
    await expect(fetchTiny()).rejects.toThrow('onnx/model.onnx of test/tiny arrived damaged');
    hub.sendWeights = (response, bytes) => response.end(bytes);
    const [first] = await Promise.all([fetchTiny(), fetchTiny()]);
    writeFileSync(join(first.folder, 'onnx', 'model.onnx'), 'short');
    expect(weightsIn(await fetchTiny())).toEqual(WEIGHTS);
  });

  test('says why there is no model', async () => {
    const hub = await standInHub({ 'test/torch': { 'model.safetensors': Buffer.alloc(9) } });
    const folder = scratch().write({ 'model.onnx': WEIGHTS });
    const problemWith = (name: string) => fetchModel(name, ['fp32']).catch(String);
    expect(await problemWith('test/absent')).toMatch(
      /^InputError: test\/absent is neither a folder nor a model on 127/,
    );
    expect(await problemWith('test/torch')).toContain('has no ONNX weights');
    hub.requests.length = 0;
    expect(await problemWith(folder.root)).toContain('has no config.json');
    expect(await problemWith(folder.path('model.onnx'))).toContain('is a file');
    expect(await problemWith(folder.path('absent'))).toContain('neither a folder nor a hub name');
    expect(await problemWith(' ')).toContain('is empty');
    vi.stubEnv('HF_HUB_OFFLINE', '1');
    expect(await problemWith(NAME)).toContain('HF_HUB_OFFLINE is set');
    expect(hub.requests).toEqual([]);
    vi.stubEnv('HF_HUB_OFFLINE', '');
    hub.stop();
    expect(await problemWith(NAME)).toMatch(/is not downloaded yet, and 127[\d.:]+ cannot be reached/);
  });
});

describe('running', () => {
  test.each(['native', 'wasm'])('reads a folder with external weights on the %s runtime', async (runtime) => {
    const hub = await standInHub({});
    vi.stubEnv('PATCHJURY_ONNXRUNTIME', runtime === 'wasm' ? 'wasm' : '');
    const { root } = scratch()
      .folder('my models é')
      .write(tinyEncoder({ externalData: true }));
    const device = await expectSynonyms(encoders('gpu'), root);
    expect(device?.runtime).toBe(runtime);
    expect(device?.fellBack).toBe(['cpu', 'wasm'].includes(device!.provider));
    expect(hub.requests).toEqual([]);
  });

  test('keeps vectors by content, makes damaged ones again, and leaves the verifier working', async () => {
    const { cache } = await standInHub({});
    const verifier = await Verifier.load('cpu');
    const { root } = scratch().write(FILES);
    const first = encoders();
    await expectSynonyms(first, root);
    await first.close();
    await verifier.close();
    await (await Verifier.load('cpu')).close();
    expect(await expectSynonyms(encoders(), root)).toBeUndefined();

    const stored = cache.path(join('embeddings-v1', ...readdirSync(cache.path('embeddings-v1'))));
    for (const name of readdirSync(stored)) writeFileSync(join(stored, name), Buffer.alloc(16));
    expect(await expectSynonyms(first, root)).toMatchObject({ provider: 'cpu' });
  });

  test('a cancelled or failed run does not spoil the next', async () => {
    const folder = scratch().write({ ...FILES, 'onnx/model.onnx': 'not a model' });
    const shared = encoders();
    await expect(shared.embed(folder.root, ['money'], 16)).rejects.toThrow(/could not be run: .*parsing failed/);
    folder.write(FILES);
    const cancel = new AbortController();
    const control = { signal: cancel.signal, onProgress: () => setImmediate(() => cancel.abort()) };
    await expect(shared.embed(folder.root, ['money'], 16, control)).rejects.toMatchObject({ name: 'AbortError' });
    await expectSynonyms(shared, folder.root);
  });
});
