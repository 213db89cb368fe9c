import { describe, expect, it } from 'vitest';
import type { ChatRequest, ModelSpec } from '../../core';
import { Models } from '../../core/llm/models';
import { AFTER_A_CALL, asking, VIEW } from '../support/chat';
import { failure, FAULTS, withScriptedServer, type Json, type Reply, type Script } from '../support/scripted-server';

const KEY = 'sk-test-0123456789';
const FULL: ChatRequest = { messages: AFTER_A_CALL, tools: [VIEW], temperature: 0.5, seed: 7, maxTokens: 50 };
const REPLY = {
  text: 'Näxt',
  reasoning: 'hm',
  calls: [{ name: 'view', input: { path: 'b.py' } }],
  isCut: false,
  usage: { inputTokens: 120, outputTokens: 9 },
};

function exchange(model: string, script: Script, request = asking('Hi'), spec: Partial<ModelSpec> = {}) {
  return withScriptedServer(script, async ({ endpoint, requests }) => {
    const opened = await new Models().open({ model, endpoint, apiKey: KEY, ...spec });
    expect(requests).toEqual([]);
    const outcome: Json = await opened.complete(request, {}).catch((error: unknown) => error);
    return { outcome, requests };
  });
}

const sending = (type: string, text: string): Reply => ({
  respond: (response) => response.writeHead(200, { 'content-type': type }).end(text),
});
const lines = (...values: object[]) =>
  sending('application/x-ndjson', values.map((value) => `${JSON.stringify(value)}\n`).join(''));
const events = (...values: Record<string, unknown>[]) =>
  sending(
    'text/event-stream',
    values.map((value) => `${value.type ? `event: ${value.type}\n` : ''}data: ${JSON.stringify(value)}\n\n`).join(''),
  );

describe('an OpenAI-compatible server', () => {
  it('is spoken to in its protocol', async () => {
    const answer: Reply = { text: 'Näxt', reasoning: 'hm', calls: [['view', { path: 'b.py' }]], usage: [120, 9] };
    const { outcome, requests } = await exchange('openai:org/m:7b', [answer], FULL);
    expect(outcome).toMatchObject(REPLY);
    expect(requests).toMatchObject([{ url: '/v1/chat/completions', headers: { authorization: `Bearer ${KEY}` } }]);
    expect(requests[0].body).toMatchObject({
      model: 'org/m:7b',
      stream: true,
      temperature: 0.5,
      seed: 7,
      max_tokens: 50,
    });
    expect(requests[0].body.tools).toEqual([{ type: 'function', function: VIEW }]);
    expect(requests[0].messages.slice(2)).toMatchObject([
      { role: 'assistant', tool_calls: [{ id: 'c1', function: { name: 'view', arguments: '{"path":"a.py"}' } }] },
      { role: 'tool', tool_call_id: 'c1', content: 'x = 1' },
    ]);
  });

  it.each(Object.entries(FAULTS).filter(([name]) => name !== 'length'))('has its fault named: %s', async (_, fault) => {
    const { outcome } = await exchange('openai:m', [fault]);
    expect(outcome).toMatchObject({ name: 'ModelError', message: expect.stringMatching(fault.says) });
    const once = await exchange('openai:m', [fault, { text: 'Fine' }]);
    expect(once.outcome.text).toBe(fault.passes ? 'Fine' : undefined);
  });

  it.each<[string, RegExp, Reply, number]>([
    ['refused', /does not take tools.*--jinja/, failure(500, 'tools param requires --jinja flag'), 1],
    ['refused', /does not take tools/, failure(400, '"auto" tool choice requires --enable-auto-tool-choice'), 1],
    ['refused', /404.*name of the model/, failure(404, 'No such model'), 1],
    ['refused', /declined/, { finish: 'content_filter' }, 1],
    ['rate-limit', /no credit/, failure(429, 'You exceeded your current quota'), 1],
    ['rate-limit', /in 3600 s/, failure(429, 'Later', { 'retry-after': '3600' }), 1],
    ['rate-limit', /in \d+ s/, failure(429, 'Later', { 'retry-after': new Date(Date.now() + 1e7).toUTCString() }), 1],
    ['context', /context window/, events({ error: { message: 'Context size has been exceeded.' } }), 1],
    ['server', /out of memory/, events({ error: { message: 'out of memory' } }), 4],
    ['cut-stream', /cut off/, events({ choices: [{ delta: { content: 'Let' } }] }), 3],
    ['malformed', /ends in \/v1/, sending('text/html', '<html>Sign in</html>'), 3],
    ['malformed', /malformed/, events({ choices: 4 }), 3],
  ])('fails as %s, saying %s', async (fault, says, reply, tries) => {
    const { outcome, requests } = await exchange('openai:m', [reply]);
    expect([outcome.fault, outcome.message, requests.length]).toEqual([fault, expect.stringMatching(says), tries]);
  });

  it('is understood when it ignores the wish for a stream', async () => {
    const calls = [{ id: 'a', type: 'function', function: { name: 'view', arguments: '{"path":"b.py"}' } }];
    const message = { role: 'assistant', content: 'Näxt', reasoning_content: 'hm', tool_calls: calls };
    const whole = { choices: [{ message }], usage: { prompt_tokens: 120, completion_tokens: 9 } };
    const { outcome } = await exchange('openai:m', [sending('application/json', JSON.stringify(whole))], FULL);
    expect(outcome).toMatchObject(REPLY);
  });

  it('is left alone for as long as Retry-After says', async () => {
    const times: number[] = [];
    await exchange('openai:m', () => (times.push(Date.now()) > 1 ? {} : failure(429, '', { 'retry-after': '0.3' })));
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(295);
  });

  it('is asked again without the fields that it refuses', async () => {
    const script: Script = ({ body }) => {
      if ('max_tokens' in body) return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.");
      return 'temperature' in body ? failure(400, "'temperature' does not support 0.5") : { text: 'Fine' };
    };
    const { outcome, requests } = await exchange('openai:m', script, FULL);
    expect([outcome.text, requests.at(-1)?.body.max_completion_tokens]).toEqual(['Fine', 50]);
  });

  it('has its usage estimated when it reports none', async () => {
    const { outcome } = await exchange('openai:m', [{ text: 'x'.repeat(350), usage: null }], asking('y'.repeat(3500)));
    expect(outcome.usage).toEqual({ inputTokens: expect.closeTo(1000, -2), outputTokens: expect.closeTo(100, -1) });
  });
});

describe('Ollama', () => {
  const done = (count: number, reason = 'stop') => ({
    done: true,
    done_reason: reason,
    prompt_eval_count: count,
    eval_count: 9,
  });
  const said = (message: object) => ({ message: { role: 'assistant', content: '', ...message }, done: false });

  it('is spoken to on its native route, with the window set', async () => {
    const call = { tool_calls: [{ function: { name: 'view', arguments: { path: 'b.py' } } }] };
    const reply = lines(
      said({ thinking: 'hm' }),
      said({ content: 'Nä' }),
      said({ content: 'xt' }),
      said(call),
      done(120),
    );
    const { outcome, requests } = await exchange('ollama:m:7b', [reply], FULL, { contextTokens: 9000 });
    expect(outcome).toMatchObject(REPLY);
    const options = { num_ctx: 9000, temperature: 0.5, seed: 7, num_predict: 50 };
    expect(requests).toMatchObject([{ url: '/api/chat', body: { model: 'm:7b', truncate: false, options } }]);
    expect(requests[0].messages.slice(2)).toMatchObject([
      { tool_calls: [{ function: { name: 'view', arguments: { path: 'a.py' } } }] },
      { role: 'tool', tool_name: 'view', content: 'x = 1' },
    ]);
  });

  it.each([
    ['filled the window', 5000, 4096, 'context'],
    ["was cut to the model's smaller window", 3000, 2048, 'context'],
    ['lost its middle', 3500, 3000, 'context'],
    ['was read whole', 3000, 3100, undefined],
  ])('is checked for a prompt that %s', async (_, words, count, fault) => {
    const request = asking('word '.repeat(words));
    const { outcome } = await exchange('ollama:m', [lines(done(count))], request, { contextTokens: 4096 });
    expect(outcome.fault).toBe(fault);
  });

  it.each<[Reply, object]>([
    [lines(done(5, 'length')), { isCut: true }],
    [lines(said({ content: 'Let' })), { fault: 'cut-stream' }],
    [lines({ error: 'the runner crashed' }), { fault: 'server' }],
    [lines({ nonsense: true }), { fault: 'malformed' }],
    [failure(404, "model 'm' not found"), { message: expect.stringContaining('ollama pull') }],
    [failure(400, 'm does not support tools'), { message: expect.stringContaining('does not take tools') }],
  ])('has its endings told apart (%#)', async (reply, expected) => {
    expect((await exchange('ollama:m', [reply])).outcome).toMatchObject(expected);
  });
});

describe('Anthropic', () => {
  const start = { type: 'message_start', message: { id: 'm1', role: 'assistant', usage: { input_tokens: 120 } } };
  const block = (index: number, content_block: object, delta: object) => [
    { type: 'content_block_start', index, content_block },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
  const text = block(1, { type: 'text', text: '' }, { type: 'text_delta', text: 'Näxt' });
  const end = (stop_reason: string) => [
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 9 } },
    { type: 'message_stop' },
  ];
  const overloaded = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };

  it('is spoken to in its protocol', async () => {
    const thinking = block(0, { type: 'thinking', thinking: '' }, { type: 'thinking_delta', thinking: 'hm' });
    const use = { type: 'tool_use', id: 't1', name: 'view', input: {} };
    const call = block(2, use, { type: 'input_json_delta', partial_json: '{"path":"b.py"}' });
    const reply = events(start, { type: 'ping' }, ...thinking, ...text, ...call, ...end('tool_use'));
    const { outcome, requests } = await exchange('anthropic:m', [reply], FULL);
    expect(outcome).toMatchObject(REPLY);
    const headers = { 'x-api-key': KEY, 'anthropic-version': '2023-06-01' };
    const body = {
      model: 'm',
      max_tokens: 50,
      system: [{ text: 'Be brief.' }],
      tools: [{ input_schema: VIEW.parameters }],
    };
    expect(requests).toMatchObject([{ url: '/v1/messages', headers, body }]);
    expect(requests[0].messages.slice(1)).toMatchObject([
      { role: 'assistant', content: [{ type: 'tool_use', id: 'c1', input: { path: 'a.py' } }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c1', content: 'x = 1', cache_control: {} }] },
    ]);
  });

  it.each<[Reply, object]>([
    [events(start, ...text, ...end('max_tokens')), { isCut: true }],
    [events(start, ...text, ...end('refusal')), { fault: 'refused' }],
    [events(start, ...text), { fault: 'cut-stream' }],
    [events(overloaded), { fault: 'server' }],
    [events(start, ...text, overloaded), { fault: 'server' }],
    [failure(529, 'Overloaded'), { fault: 'server' }],
    [failure(400, 'prompt is too long: 210000 tokens > 200000 maximum'), { fault: 'context' }],
    [FAULTS.malformed, { fault: 'malformed' }],
  ])('has its endings told apart (%#)', async (reply, expected) => {
    expect((await exchange('anthropic:m', [reply])).outcome).toMatchObject(expected);
  });
});
