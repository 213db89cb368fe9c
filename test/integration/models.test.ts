import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { ModelError, type ModelSpec } from '../../core';
import type { Backend } from '../../core/llm/backend';
import { Models } from '../../core/llm/models';
import { limitsOf, specsFor } from '../../server/cli/options/model-options';
import { asking, VIEW } from '../support/chat';
import { scratch } from '../support/fixtures';
import { failure, FAULTS, runCli, withScriptedServer, type Script } from '../support/scripted-server';

const KEY = 'sk-test-0123456789';
const ask = async (spec: ModelSpec) => (await new Models().open(spec)).complete(asking('Hi'), {});

beforeEach(() => {
  for (const prefix of ['OPENAI', 'ANTHROPIC', 'PATCHJURY']) {
    for (const name of ['API_KEY', 'BASE_URL']) vi.stubEnv(`${prefix}_${name}`, '');
  }
});
afterEach(() => void vi.unstubAllEnvs());

describe('keys', () => {
  it('go only where they were meant to', () =>
    withScriptedServer([FAULTS.unauthorized], async ({ spec, endpoint, requests }) => {
      const sentBy = async (chosen: ModelSpec) => {
        await expect(ask(chosen)).rejects.toMatchObject({ fault: 'unauthorized' });
        const headers = requests.at(-1)?.headers;
        return headers?.authorization?.replace('Bearer ', '') ?? headers?.['x-api-key'];
      };
      for (const name of ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'OTHER']) vi.stubEnv(name, `value-of-${name}`);
      expect(await sentBy(spec)).toBeUndefined();
      expect(await sentBy({ model: 'anthropic:m', endpoint })).toBeUndefined();
      vi.stubEnv('PATCHJURY_API_KEY', KEY);
      expect(await sentBy(spec)).toBe(KEY);
      expect(await sentBy({ ...spec, model: `openai:m@${endpoint}`, apiKey: KEY })).toBeUndefined();
      expect(await sentBy({ model: `openai:m@${endpoint}#OTHER` })).toBe('value-of-OTHER');
      vi.stubEnv('PATCHJURY_API_KEY', '');
      vi.stubEnv('OPENAI_BASE_URL', endpoint);
      expect(await sentBy(spec)).toBe('value-of-OPENAI_API_KEY');
    }));

  it('are taken out of whatever a server echoes', async () => {
    const script: Script = [failure(401, `${'x'.repeat(230)} ${KEY}`), { text: KEY, calls: [['view', { path: KEY }]] }];
    await withScriptedServer(script, async ({ spec }) => {
      await expect(ask({ ...spec, apiKey: KEY })).rejects.toThrow(/x \[key\]/);
      expect(await ask({ ...spec, apiKey: KEY })).toMatchObject({
        text: '[key]',
        calls: [{ input: { path: '[key]' } }],
      });
    });
  });

  it('follow no redirect', () =>
    withScriptedServer([{}], (other) =>
      withScriptedServer([failure(307, '', { location: `${other.endpoint}/chat/completions` })], async ({ spec }) => {
        await expect(ask({ ...spec, apiKey: KEY })).rejects.toThrow(/Redirects are not followed/);
        expect(other.requests).toEqual([]);
      }),
    ));
});

describe('opening a model', () => {
  it.each<[(endpoint: string) => Partial<ModelSpec>, RegExp]>([
    [() => ({ model: 'gpt' }), /PROVIDER:NAME/],
    [() => ({ model: 'openai: ' }), /PROVIDER:NAME/],
    [() => ({ model: 'editor:m' }), /only in the editor/],
    [() => ({ contextTokens: 0 }), /whole number/],
    [() => ({ apiKey: `${KEY}\nx` }), /characters that no key has/],
    [(endpoint) => ({ endpoint: endpoint.replace('http://', '') }), /web address/],
    [(endpoint) => ({ endpoint: endpoint.replace('//', `//me:${KEY}@`) }), /may not hold a password/],
    [(endpoint) => ({ endpoint: `${endpoint}#${KEY}` }), /is not set/],
  ])('refuses bad input and quotes no key (%#)', (change, says) =>
    withScriptedServer([{}], async ({ spec, endpoint }) => {
      const error = await new Models().open({ ...spec, ...change(endpoint) }).catch((thrown: unknown) => thrown);
      expect(error).toMatchObject({ name: 'InputError', message: expect.stringMatching(says) });
      expect(String(error)).not.toContain(KEY);
    }),
  );

  it('bounds the requests to one endpoint over all its models, and lets one leave the queue', async () => {
    const held: (() => void)[] = [];
    const script: Script = (_, index) => (index < 2 ? new Promise((resolve) => held.push(() => resolve({}))) : {});
    await withScriptedServer(script, async ({ endpoint, requests }) => {
      const models = new Models();
      const opened = await Promise.all(
        ['a', 'b'].map((name) => models.open({ model: `openai:${name}`, endpoint, concurrency: 2 })),
      );
      const stop = new AbortController();
      const signals = [undefined, undefined, stop.signal, undefined];
      const replies = signals.map((signal, index) => opened[index % 2].complete(asking(`${index}`), { signal }));
      await vi.waitFor(() => expect(held).toHaveLength(2), 10_000);
      stop.abort();
      await expect(replies[2]).rejects.toMatchObject({ name: 'AbortError' });
      expect(requests).toHaveLength(2);
      for (const release of held) release();
      await Promise.allSettled(replies);
      expect(requests.map(({ last }) => last).sort()).toEqual(['0', '1', '3']);
    });
  });

  it("gives the editor's models the same retries, stall timeout and clean-up", async () => {
    const attempts: Backend['send'][] = [
      (_, { onPart }) => new Promise(() => onPart()),
      () => Promise.reject(new ModelError('rate-limit', 'Busy')),
      () => Promise.resolve({ text: 'hm</think>{"name": "view", "arguments": {}}' }),
      () => Promise.reject(new Error('No consent')),
    ];
    let count = 0;
    const models = new Models('auto', () => ({ contextTokens: 99, send: (...given) => attempts[count++](...given) }));
    const model = await models.open({ model: 'editor:copilot/m' });
    expect(model).toMatchObject({ id: 'editor:copilot/m', contextTokens: 99 });
    const request = asking('Hi', { tools: [VIEW] });
    expect(await model.complete(request, {})).toMatchObject({ reasoning: 'hm', calls: [{ name: 'view' }] });
    await expect(model.complete(request, {})).rejects.toMatchObject({ name: 'ModelError', fault: 'refused' });
  });
});

describe('the command line', () => {
  it('gives each role its models', () => {
    const flags = { model: ['openai:a', 'ollama:b'], locatorModel: ['local:c'], maxTurns: 3, replyTokens: 9 };
    const names = (['generator', 'judge', 'locator'] as const).map((role) =>
      specsFor(flags, role).map(({ model }) => model),
    );
    expect(names).toEqual([['openai:a', 'ollama:b'], ['openai:a'], ['local:c']]);
    expect(limitsOf(flags)).toStrictEqual({ limits: { turns: 3 }, maxTokens: 9 });
    expect(() => specsFor({ ...flags, endpoint: 'unused' }, 'judge')).toThrow(/PROVIDER:NAME@URL/);
  });

  it('has doctor try each model, and say what is wrong', async () => {
    const replies = {
      good: { calls: [['report', { word: 'ready' }]] as [string, unknown][] },
      weak: { text: 'ready' },
      blind: { text: 'What tool?', usage: [20, 3] as [number, number] },
      locked: failure(401, `Bad key ${KEY}`),
    };
    await withScriptedServer(
      ({ body }) => replies[body.model as keyof typeof replies],
      async ({ endpoint, requests }) => {
        const models = Object.keys(replies).flatMap((name) => ['--model', `openai:${name}`]);
        const env = { PATCHJURY_API_KEY: KEY };
        const { status, stdout, stderr } = await runCli(scratch(), ['doctor', ...models, '--endpoint', endpoint], {
          env,
        });
        expect([status, requests.length]).toEqual([3, 4]);
        expect(stdout).toMatch(
          /good .*calls tools.*weak .*did not call.*blind .*left the tools out.*locked .*PATCHJURY_API_KEY/s,
        );
        expect(stdout + stderr).not.toContain(KEY);
      },
    );
  });
});
