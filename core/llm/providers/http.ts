import { request as plainRequest, type IncomingMessage } from 'node:http';
import { request as secureRequest } from 'node:https';
import { codeOf } from '../../support/errors';
import { ModelError } from '../chat';
import type { Endpoint } from '../endpoint';
import { cutStream, faultOf, unreachable } from '../faults';
import { parsedOrSame } from '../loose-json';

const MOST_REPLY_BYTES = 64 * 2 ** 20;
const MOST_ERROR_BYTES = 16_384;

function retryAfterOf({ headers }: IncomingMessage): number | undefined {
  const text = headers['retry-after'] ?? '';
  const seconds = /^[\d.]+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}

async function* chunksOf(endpoint: Endpoint, response: IncomingMessage): AsyncGenerator<Buffer> {
  let count = 0;
  try {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      if ((count += chunk.length) > MOST_REPLY_BYTES) break;
      yield chunk;
    }
  } catch {
    throw cutStream(endpoint);
  }
  if (count > MOST_REPLY_BYTES) {
    throw new ModelError('refused', `The reply from ${endpoint.host} does not end. Limit the tokens of a reply.`);
  }
}

async function errorBodyOf(response: IncomingMessage): Promise<unknown> {
  let text = '';
  try {
    for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
      if ((text += chunk).length > MOST_ERROR_BYTES) break;
    }
  } catch {
    // The status is enough.
  }
  return parsedOrSame(text);
}

/**
 * Posts JSON, and throws anything but a success as a fault. It follows no redirect, so prompt and key reach one host.
 * Not `fetch`, which gives up after five silent minutes: a model on a CPU can need longer to read a prompt.
 */
export async function post(
  endpoint: Endpoint,
  path: string,
  { headers, body, signal }: { headers: Record<string, string>; body: string; signal: AbortSignal },
): Promise<{ type: string; chunks: AsyncGenerator<Buffer> }> {
  const url = new URL(endpoint.url);
  url.pathname += path;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const send = url.protocol === 'https:' ? secureRequest : plainRequest;
    const request = send(url, { method: 'POST', headers: { 'content-type': 'application/json', ...headers } }, resolve);
    signal.addEventListener('abort', () => request.destroy());
    request.on('error', (error) => {
      const code = codeOf(error) ?? 'no answer';
      reject(['ECONNRESET', 'EPIPE'].includes(code) ? cutStream(endpoint) : unreachable(endpoint, code));
    });
    if (signal.aborted) request.destroy();
    else request.end(body);
  });
  const status = response.statusCode ?? 0;
  if (status >= 300) throw faultOf(endpoint, status, await errorBodyOf(response), retryAfterOf(response));
  return { type: response.headers['content-type'] ?? '', chunks: chunksOf(endpoint, response) };
}
