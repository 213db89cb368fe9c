import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CART, cartRepository, ISSUE, VERSIONS } from '../support/cart';
import { CLI, Folder } from '../support/folder';

const outer = Folder.temporary();
const repo = cartRepository(outer);
const second = outer.folder('second').init({ 'tax.py': 'def vat_rate():\n    return 0\n' });
const client = new Client({ name: 'test', version: '1' });
const faults: Error[] = [];

beforeAll(async () => {
  // The client reports any line on stdout that is not a message.
  client.onerror = (error) => faults.push(error);
  const args = [CLI, 'mcp', '--repo', repo.root, '--repo', second.root];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: process.env as never }));
});
afterAll(async () => {
  await client.close();
  outer.remove();
});

function call(name: string, input: object, options?: Parameters<Client['callTool']>[2]) {
  return client.callTool({ name, arguments: { repo: repo.root, ...input } }, undefined, options);
}

async function answer(...args: Parameters<typeof call>) {
  const { content, structuredContent } = await call(...args);
  expect(content).toEqual([{ type: 'text', text: JSON.stringify(structuredContent) }]);
  return structuredContent as Record<string, object[]>;
}

// Once it has the list, the client checks every result against the tool's output schema.
test('it offers only tools that read', async () => {
  const tool = { annotations: { readOnlyHint: true, openWorldHint: false }, outputSchema: { type: 'object' } };
  expect((await client.listTools()).tools).toMatchObject(
    ['locate', 'rank', 'review', 'questions'].map((name) => ({ name, ...tool })),
  );
});

test('locate answers for the folder that is named', async () => {
  expect((await answer('locate', { issue: ISSUE, limit: 1 })).files).toMatchObject([{ file: 'cart.py' }]);
  const { functions } = await answer('locate', { issue: 'vat_rate is always 0', repo: 'second' });
  expect(functions).toMatchObject([{ file: 'tax.py', name: 'vat_rate', line: 1 }]);
});

test('rank takes text, branches and worktrees, reports progress, and stores nothing', async () => {
  repo.branch('fix', { 'cart.py': VERSIONS.clamp }).git('worktree', 'add', '-q', '../attempt');
  outer.write({ 'attempt/cart.py': VERSIONS.swapped });
  const patches = [
    { id: 'same', patch: outer.read('clamp.patch') },
    { id: 'chat', patch: 'I could not do it.' },
  ];
  const state = () => [outer.snapshot(), repo.folder('.git').snapshot()];
  const [before, progress] = [state(), [] as unknown[]];
  const { candidates } = await answer(
    'rank',
    { issue: ISSUE, candidates: ['fix'], patches, worktrees: true },
    { onprogress: ({ message }) => progress.push(message) },
  );
  expect(candidates).toHaveLength(4);
  expect(candidates).toContainEqual(expect.objectContaining({ id: 'fix', identicalTo: ['same'] }));
  expect(candidates).toContainEqual(expect.objectContaining({ id: '../attempt', status: 'ranked' }));
  expect(candidates!.at(-1)).toMatchObject({ id: 'chat', status: 'unreadable' });
  expect(progress).toContain('Checking fix');
  expect(state()).toEqual(before);
});

test("review finds a fault in the agent's own worktree", async () => {
  outer.write({ 'attempt/cart.py': `${CART}\nbreakpoint()\n` });
  const { findings } = await answer('review', { repo: outer.path('attempt') });
  expect(findings).toMatchObject([{ file: 'cart.py', evidence: 'breakpoint()' }]);
});

test('what it may not do is a tool error that says why', async () => {
  repo.write({ 'patches/link.patch': { link: outer.path('clamp.patch') } });
  for (const [name, input, why] of [
    ['locate', { issue: 'x', repo: outer.root }, 'outside the folders'],
    ['locate', { issue: 'x', repo: undefined }, 'several folders'],
    ['review', { candidate: '../clamp.patch' }, 'outside the folders'],
    ['review', { candidate: 'patches/link.patch' }, 'outside the folders'],
    ['rank', { candidates: ['patches'] }, 'outside the folders'],
    ['review', { candidate: '#1' }, 'does not use the network'],
    ['review', { candidate: 'fix', test: 'true' }, 'test'],
    ['review', { candidate: 'none' }, 'no such file'],
    ['rank', {}, 'Give "candidates"'],
    ['apply', {}, 'not found'],
  ] as const) {
    expect(await call(name, input)).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(why) }] });
  }
  expect(faults).toEqual([]);
});

test('a cancelled call is never answered, and the server exits when its input ends', async () => {
  const server = spawn(process.execPath, [CLI, 'mcp'], { cwd: repo.root, stdio: ['pipe', 'pipe', 'inherit'] });
  const send = (message: object) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let output = '';
  const until = async (text: string) => {
    while (!output.includes(text)) await once(server.stdout, 'data');
  };
  server.stdout.on('data', (chunk) => (output += chunk));
  const rank = (id: number, count: number) => {
    const patches = Array.from({ length: count }, (_, at) => ({
      id: `p${at}`,
      patch: repoPatch.replace(/^\+ .*/m, `$& # ${at}`),
    }));
    send({ id, method: 'tools/call', params: { name: 'rank', arguments: { patches }, _meta: { progressToken: id } } });
  };
  const repoPatch = outer.read('clamp.patch');
  rank(1, 64);
  await until('Checking p0');
  send({ method: 'notifications/cancelled', params: { requestId: 1 } });
  rank(2, 1);
  await until('"id":2');
  server.stdin.end();
  expect(await once(server, 'close')).toEqual([0, null]);
  expect(output).not.toContain('"id":1');
});

test('other commands do not parse the SDK', () => {
  expect(readFileSync(CLI, 'utf8')).not.toContain('@modelcontextprotocol');
});
