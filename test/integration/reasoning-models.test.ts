import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod/mini';
import { runAgent } from '../../core/llm/agent';
import { defineTool, type Episode } from '../../core/llm/episode';
import { Models } from '../../core/llm/models';
import { asking } from '../support/chat';
import { scratch } from '../support/fixtures';
import { failure, runCli, withScriptedServer, type Reply, type Script } from '../support/scripted-server';

const TWO_TURNS: Episode<string> = {
  agent: 'test',
  opening: [{ role: 'user', text: 'Look, then answer.' }],
  tools: [defineTool('look', 'Looks.', z.object({}), () => ({ output: 'seen' }))],
  onText: (text) => Promise.resolve({ result: text }),
};

const events = (...all: object[]): Reply => ({
  respond: (response) =>
    void response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(all.map((one) => `data: ${JSON.stringify(one)}\n\n`).join('')),
});

function play(model: string, script: Script) {
  return withScriptedServer(script, async ({ endpoint, requests }) => ({
    ...(await runAgent(await new Models().open({ model, endpoint }), TWO_TURNS)),
    requests,
  }));
}

test('Anthropic gets its signed and redacted thinking back, and room to think', async () => {
  const block = (index: number, content_block: object, ...deltas: object[]) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
  const message = (stop_reason: string, ...blocks: object[][]) =>
    events(
      { type: 'message_start', message: { id: 'm', usage: { input_tokens: 9, output_tokens: 1 } } },
      ...blocks.flat(),
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 5 } },
      { type: 'message_stop' },
    );
  const thinking = [
    { type: 'thinking_delta', thinking: 'Hm.' },
    { type: 'signature_delta', signature: 'SIGNED' },
  ];
  const { result, requests, trace } = await play('anthropic:new', [
    failure(400, 'max_tokens: 32000 > 8192, which is the maximum allowed'),
    message(
      'tool_use',
      block(0, { type: 'thinking', thinking: '' }, ...thinking),
      block(1, { type: 'redacted_thinking', data: 'SEALED' }),
      block(2, { type: 'tool_use', id: 't', name: 'look', input: {} }),
    ),
    message('end_turn', block(0, { type: 'text', text: '' }, { type: 'text_delta', text: 'done' })),
  ]);
  expect([result, ...requests.map(({ body }) => body.max_tokens)]).toEqual(['done', 32_000, 8192, 8192]);
  expect(requests[2]?.body.messages[1].content).toMatchObject([
    { type: 'thinking', thinking: 'Hm.', signature: 'SIGNED' },
    { type: 'redacted_thinking', data: 'SEALED' },
    { type: 'tool_use' },
  ]);
  expect(JSON.stringify(trace)).not.toContain('SIGNED');
});

test('reasoning_content goes back to a server that wants it, and not to one that refuses it', async () => {
  const looks: Reply = { reasoning: 'Look first.', calls: [['look', {}]] };
  const sent = async (...replies: Reply[]) =>
    (await play('openai:m', [...replies, { text: 'done' }])).requests.at(-1)?.body.messages[1].reasoning_content;
  expect(await sent(looks)).toBe('Look first.');
  expect(await sent(looks, failure(400, "property 'reasoning_content' is unsupported"))).toBeUndefined();
  expect(await sent({ calls: [['look', {}]] }, failure(400, 'Missing `reasoning_content` field'))).toBe('');
});

const NEEDS_RESPONSES = failure(
  400,
  "Function tools with reasoning_effort are not supported here. Use /v1/responses or set reasoning_effort to 'none'.",
);

test('a model that needs the Responses API gets it, with its encrypted reasoning back', async () => {
  const response = (...items: Record<string, unknown>[]) =>
    events(
      ...items.flatMap((item, output_index) => [
        { type: 'response.output_item.added', output_index, item },
        ...(item.type === 'message' ? [{ type: 'response.output_text.delta', item_id: item.id, delta: 'done' }] : []),
        { type: 'response.output_item.done', output_index, item },
      ]),
      { type: 'response.completed', response: { usage: { input_tokens: 9, output_tokens: 5 } } },
    );
  const { result, requests } = await play('openai:gpt-5.6', [
    NEEDS_RESPONSES,
    response(
      { type: 'reasoning', id: 'r', encrypted_content: 'SEALED' },
      { type: 'function_call', id: 'f', call_id: 'c', name: 'look', arguments: '{}', status: 'completed' },
    ),
    response({ type: 'message', id: 'm' }),
  ]);
  expect([result, ...requests.map(({ url }) => url)]).toEqual([
    'done',
    '/v1/chat/completions',
    '/v1/responses',
    '/v1/responses',
  ]);
  expect(requests[2]?.body).toMatchObject({
    store: false,
    input: [{}, { encrypted_content: 'SEALED' }, { type: 'function_call' }, { type: 'function_call_output' }],
  });
});

test('behind a gateway without that API, the model works without reasoning', async () => {
  const { result, requests } = await play('openai:gpt-5.6', [
    NEEDS_RESPONSES,
    failure(404, 'No such route'),
    NEEDS_RESPONSES,
    { text: 'done' },
  ]);
  expect([result, requests.at(-1)?.body.reasoning_effort]).toEqual(['done', 'none']);
});

test('keep-alives are no stall, and a long wait names the server', async () => {
  const chunk = (delta: object, finish_reason?: string) =>
    `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;
  const said: string[] = [];
  let respondLate: () => void;
  const keepAlive = (response: ServerResponse) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(chunk({ content: 'do' }));
    let pings = 0;
    const timer = setInterval(() => {
      if (++pings < 30) return void response.write(': ping\n\n');
      clearInterval(timer);
      response.end(chunk({ content: 'ne' }, 'stop'));
    }, 40);
  };
  await withScriptedServer(
    [{ respond: (response) => void (respondLate = () => keepAlive(response)) }],
    async (server) => {
      const onProgress = (message: string) => said.push(message) && respondLate();
      const reply = await (await new Models().open(server.spec)).complete(asking('Hi'), { onProgress });
      expect([reply.text, server.requests.length]).toEqual(['done', 1]);
      expect(said).toEqual([`Waiting for ${new URL(server.endpoint).host} to answer for openai:scripted.`]);
    },
  );
});

test('a wrong key and a rate limit are named, whatever status they come with', async () => {
  const problemOf = async (reply: Reply) => (await play('openai:m', [reply])).trace.problem;
  expect(await problemOf(failure(400, 'API key not valid. Please pass a valid API key.'))).toContain('wants a key');
  expect(await problemOf(failure(403, 'Rate limit exceeded', { 'retry-after': '600' }))).toContain(
    'is at its rate limit',
  );
});

test("models and the hub are reached through HTTPS_PROXY, and this machine's own servers never are", async () => {
  const asked: string[] = [];
  const proxy = createServer(
    (request, response) => void (asked.push(request.url ?? ''), response.writeHead(502).end()),
  );
  proxy.on(
    'connect',
    (request, socket) => void (asked.push(request.url ?? ''), socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')),
  );
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const address = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const folder = scratch();
  const env = {
    https_proxy: '',
    http_proxy: '',
    no_proxy: '',
    NO_PROXY: '',
    HTTPS_PROXY: address,
    HTTP_PROXY: address,
  };
  const doctor = (flags: string[], more = {}) => runCli(folder, ['doctor', ...flags], { env: { ...env, ...more } });

  expect((await doctor(['--model', 'openai:m@https://model.invalid/v1'])).stdout).toContain('The proxy answered 403');
  await doctor(['--model', 'local:a/b', '--download'], { HF_ENDPOINT: 'https://hub.invalid', HF_HUB_OFFLINE: '' });
  await withScriptedServer([{ calls: [['report', { word: 'ready' }]] }], async ({ flags }) => {
    expect((await doctor(flags, { PATCHJURY_STALL_SECONDS: '60' })).stdout).toContain('and calls tools');
  });
  expect(new Set(asked)).toEqual(new Set(['model.invalid:443', 'hub.invalid:443']));
});
