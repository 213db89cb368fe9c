import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { text as textOf } from 'node:stream/consumers';
import { confined } from './confinement';
import { CLI, type Folder } from './folder';

/** Left unchecked: it is what tests make their assertions about. */
export type Json = ReturnType<typeof JSON.parse>;

export interface SeenRequest {
  url: string;
  headers: IncomingHttpHeaders;
  /** As it was sent. */
  body: Json;
  messages: { role: string; content: string | null; tool_calls?: Json[]; tool_call_id?: string }[];
  /** The names of the tools on offer. */
  tools: string[];
  /** The content of every message, joined. */
  text: string;
  /** The content of the last message. */
  last: string;
  /** How many replies the conversation holds so far. It tells apart the steps of agents that run side by side. */
  turn: number;
}

export interface Answer {
  text?: string;
  reasoning?: string;
  calls?: [name: string, input: unknown][];
  finish?: string;
  /** Null for a server that reports none. By default 100 in and 10 out. */
  usage?: [number, number] | null;
}
export type Reply = Answer | { respond: (response: ServerResponse, request: SeenRequest) => void };
/** The last reply of a list is repeated for as long as requests come. */
export type Script = Reply[] | ((request: SeenRequest, index: number) => Reply | Promise<Reply>);

const event = (data: unknown) => `data: ${JSON.stringify(data)}\n\n`;
const delta = (content: object, finish: string | null = null) =>
  event({ object: 'chat.completion.chunk', choices: [{ index: 0, delta: content, finish_reason: finish }] });
const streaming = (response: ServerResponse) => response.writeHead(200, { 'content-type': 'text/event-stream' });
const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

function answer(response: ServerResponse, { text, reasoning, calls = [], finish, usage }: Answer, index: number) {
  const parts = [
    delta({ role: 'assistant', reasoning_content: reasoning }),
    ...halves(text ?? '').map((content) => delta({ content })),
    ...calls.flatMap(([name, input], position) => {
      const [start, end] = halves(typeof input === 'string' ? input : JSON.stringify(input));
      const id = `call_${index}_${position}`;
      return [
        delta({ tool_calls: [{ index: position, id, type: 'function', function: { name, arguments: start } }] }),
        delta({ tool_calls: [{ index: position, function: { arguments: end } }] }),
      ];
    }),
    delta({}, finish ?? (calls.length > 0 ? 'tool_calls' : 'stop')),
    usage === null
      ? ''
      : event({ choices: [], usage: { prompt_tokens: usage?.[0] ?? 100, completion_tokens: usage?.[1] ?? 10 } }),
  ];
  streaming(response).end(`${parts.join('')}data: [DONE]\n\n`);
}

export function failure(status: number, message: string, headers: Record<string, string> = {}) {
  return {
    respond(response: ServerResponse) {
      response.writeHead(status, { 'content-type': 'application/json', ...headers });
      response.end(JSON.stringify({ error: { message } }));
    },
  };
}

/**
 * Each is a `Reply`. `[FAULTS.x]` fails for good, with a message that matches `says`. If `passes`, the script
 * `[FAULTS.x, ...replies]` goes on as if nothing had happened. `refused` works only as the first entry of a list.
 */
export const FAULTS = {
  refused: { respond: () => undefined, says: /refused the connection/, passes: false },
  unauthorized: { ...failure(401, 'Invalid API key'), says: /401.*key/, passes: false },
  rateLimit: { ...failure(429, 'Slow down', { 'retry-after': '0' }), says: /rate limit/, passes: true },
  server: { ...failure(503, 'Loading model'), says: /server .* failed \(503/, passes: true },
  stalled: {
    respond: (response) => void streaming(response).write(delta({ content: 'Let me' })),
    says: /stalled/,
    passes: true,
  },
  cut: {
    respond: (response) => void streaming(response).write(delta({ content: 'Let me' }), () => response.destroy()),
    says: /cut off/,
    passes: true,
  },
  length: { text: 'Let me think about', finish: 'length', says: /length limit/, passes: true },
  context: {
    ...failure(400, "This model's maximum context length is 4096 tokens. However, you requested 5000 tokens."),
    says: /context window/,
    passes: false,
  },
  malformed: {
    respond: (response) => void streaming(response).end('data: {"choi\n\n'),
    says: /malformed/,
    passes: true,
  },
} satisfies Record<string, Reply & { says: RegExp; passes: boolean }>;

/** Set in this process when this file is imported, and so in the command lines that it starts. */
export const QUICK_FAULTS = { PATCHJURY_RETRY_SECONDS: '0.005', PATCHJURY_STALL_SECONDS: '0.4' };
Object.assign(process.env, QUICK_FAULTS);

export interface ScriptedServer {
  endpoint: string;
  requests: SeenRequest[];
  /** For `patchjury.models.open`. */
  spec: { model: string; endpoint: string };
  /** The same for the command line. */
  flags: string[];
}

function seen(url: string, headers: IncomingHttpHeaders, body: Json): SeenRequest {
  const messages: SeenRequest['messages'] = body.messages ?? [];
  const contents = messages.map(({ content }) => content ?? '');
  const tools = (body.tools ?? []).map((tool: Json) => tool.function?.name ?? tool.name);
  const turn = messages.filter(({ role }) => role === 'assistant').length;
  return { url, headers, body, messages, tools, text: contents.join('\n'), last: contents.at(-1) ?? '', turn };
}

/** An OpenAI-compatible server on loopback. An error that the script throws is thrown from here. */
export async function withScriptedServer<T>(script: Script, work: (server: ScriptedServer) => Promise<T>): Promise<T> {
  const requests: SeenRequest[] = [];
  const errors: unknown[] = [];
  const server = createServer((incoming, response) => {
    const respond = async (body: string) => {
      const request = seen(incoming.url ?? '', incoming.headers, JSON.parse(body));
      const index = requests.push(request) - 1;
      const reply = Array.isArray(script) ? (script[index] ?? script.at(-1) ?? {}) : await script(request, index);
      if ('respond' in reply) reply.respond(response, request);
      else answer(response, reply, index);
    };
    const fail = (error: unknown) => {
      errors.push(error);
      failure(400, 'The script failed').respond(response);
    };
    textOf(incoming).then(
      (body) => respond(body).catch(fail),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  // The near end of a connection is a port that is ours, and on which nothing listens.
  const holder = Array.isArray(script) && script[0] === FAULTS.refused ? connect(port, '127.0.0.1') : undefined;
  if (holder) await once(holder, 'connect');
  const endpoint = `http://127.0.0.1:${holder?.localPort ?? port}/v1`;
  const model = 'openai:scripted';
  try {
    const flags = ['--model', model, '--endpoint', endpoint];
    return await work({ endpoint, requests, spec: { model, endpoint }, flags }).finally(() => {
      if (errors.length > 0) throw errors[0];
    });
  } finally {
    holder?.destroy();
    server.close().closeAllConnections();
  }
}

/** `Folder.run` blocks this process, and the scripted server with it. This does not. */
export async function runCli(folder: Folder, args: string[], { input, env }: { input?: string; env?: object } = {}) {
  const child = spawn(process.execPath, [CLI, ...confined(args)], {
    cwd: folder.root,
    env: { ...process.env, ...env },
  });
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr, [status]] = await Promise.all([
    textOf(child.stdout),
    textOf(child.stderr),
    once(child, 'close'),
  ]);
  return { status: status as number | null, stdout, stderr };
}
