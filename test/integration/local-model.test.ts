import { describe, expect, it, onTestFinished } from 'vitest';
import type { ModelSpec } from '../../core';
import { Engine } from '../../core/engine';
import { AFTER_A_CALL, asking, VIEW } from '../support/chat';
import { scratch } from '../support/fixtures';
import { standInHub } from '../support/hub';
import { runCli } from '../support/scripted-server';
import { PLAIN_TEMPLATE, tinyChatModel } from '../support/tiny-chat-model';

function models() {
  const patchjury = new Engine({ device: 'cpu' });
  onTestFinished(() => patchjury.close());
  return patchjury.models;
}

function open(template?: string | null, spec: Partial<ModelSpec> = {}) {
  return models().open({ model: `local:${scratch().write(tinyChatModel(template)).root}`, ...spec });
}

describe('a language model in process', () => {
  it('answers, counts tokens, and knows a length stop and a full window', async () => {
    const model = await open(undefined, { contextTokens: 400 });
    const ask = (text: string, more = {}) => model.complete(asking(text, more), {});
    const usage = { inputTokens: 2, outputTokens: 2 };
    expect(await ask('ping')).toEqual({ text: 'pong', calls: [], isCut: false, usage });
    expect(await ask(`${'word '.repeat(300)}ping`)).toMatchObject({ text: 'pong', usage: { inputTokens: 302 } });
    expect(await ask('again', { maxTokens: 3 })).toMatchObject({ text: 'again again again', isCut: true });
    await expect(ask('word '.repeat(390))).rejects.toMatchObject({ fault: 'context' });
    // As a control token it would be followed by "escaped".
    expect((await ask('<end>')).text).toBe('');

    const tosses = async () => {
      const replies = await Promise.all([1, 2, 3, 4, 5, 6].map((seed) => ask('toss', { temperature: 1, seed })));
      return replies.map(({ text }) => text);
    };
    const first = await tosses();
    expect(new Set(first)).toEqual(new Set(['heads', 'tails']));
    expect(await tosses()).toEqual(first);
  });

  it('gives tools to a template that has them', async () => {
    const model = await open(`${PLAIN_TEMPLATE}{% if tools and tools[0].function.name == 'view' %}ping{% endif %}`);
    expect((await model.complete({ messages: AFTER_A_CALL, tools: [VIEW] }, {})).text).toBe('pong');
  });

  it('writes tools as text for a template that knows neither them nor a system message', async () => {
    const model = await open(
      `{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}${PLAIN_TEMPLATE}`,
    );
    expect((await model.complete({ messages: AFTER_A_CALL, tools: [VIEW] }, {})).text).toBe('thanks');
  });

  it('reports progress, stops when cancelled, and works afterwards', async () => {
    const model = await open(undefined, { contextTokens: 1e6 });
    const stop = new AbortController();
    const onProgress = (message: string) => /has written \d+ tokens/.test(message) && stop.abort();
    const endless = model.complete(asking('again', { maxTokens: 1e6 }), { signal: stop.signal, onProgress });
    await expect(endless).rejects.toMatchObject({ name: 'AbortError' });
    expect((await model.complete(asking('ping'), {})).text).toBe('pong');
  });

  it('says so when a model has no chat template', async () => {
    await expect((await open(null)).complete(asking('ping'), {})).rejects.toThrow(/no chat template/);
  });

  it('is downloaded only with consent, and once', async () => {
    const hub = await standInHub({ 'acme/tiny': tinyChatModel() });
    const [spec, folder] = [{ model: 'local:acme/tiny' }, scratch()];
    expect(await models().status(spec)).toMatchObject({ ready: false, source: 'hub' });
    const doctor = ['doctor', '--device', 'cpu', '--model', spec.model];
    expect(await runCli(folder, doctor)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/1 MB.*--download/),
    });
    expect(hub.requests.filter(({ url }) => url.includes('/resolve/'))).toEqual([]);

    const { stdout } = await runCli(folder, [...doctor, '--download']);
    expect(stdout).toMatch(/local:acme\/tiny answered in .*, and calls tools\n +On the CPU/);
    hub.stop();
    expect(await models().status(spec)).toMatchObject({ ready: true, bytesToDownload: 0 });

    folder.folder('acme/tiny').write(tinyChatModel());
    expect((await runCli(folder, doctor)).stderr).toMatch(/hub name, and also a folder/);
  });
});
