import type { Readable } from 'node:stream';
import { codeOf, InputError } from '../../support/errors';
import { routeTo } from '../../support/network';
import { ModelError } from '../chat';
import type { Endpoint } from '../endpoint';
import { cutStream, faultOf, unreachable } from '../faults';
import { parsedOrSame } from '../loose-json';

const MOST_REPLY_BYTES = 64 * 2 ** 20;
const MOST_ERROR_BYTES = 16_384;
const BROKEN_OFF = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET'];

interface Posting {
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal;
  /** Called for whatever arrives, also a comment or a ping that only keeps the connection alive. */
  onBytes?: () => void;
}

function retryAfterOf(text: string): number | undefined {
  const seconds = /^[\d.]+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}

async function* chunksOf(endpoint: Endpoint, body: Readable, onBytes?: () => void): AsyncGenerator<Buffer> {
  let count = 0;
  try {
    for await (const chunk of body as AsyncIterable<Buffer>) {
      if ((count += chunk.length) > MOST_REPLY_BYTES) break;
      onBytes?.();
      yield chunk;
    }
  } catch {
    throw cutStream(endpoint);
  }
  if (count > MOST_REPLY_BYTES) {
    throw new ModelError('refused', `The reply from ${endpoint.host} does not end. Limit the tokens of a reply.`);
  }
}

async function errorBodyOf(body: Readable): Promise<unknown> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of body as AsyncIterable<Buffer>) {
      if ((bytes = Buffer.concat([bytes, chunk])).length > MOST_ERROR_BYTES) break;
    }
  } catch {
    // The status is enough.
  }
  return parsedOrSame(bytes.toString());
}

/** Posts JSON, and throws anything but a success as a fault. It follows no redirect, so prompt and key reach one host. */
export async function post(
  endpoint: Endpoint,
  path: string,
  { headers, body, signal, onBytes }: Posting,
): Promise<{ type: string; chunks: AsyncGenerator<Buffer> }> {
  const url = new URL(endpoint.url);
  url.pathname += path;
  const { request } = await import('../../support/http-sdk');
  const options = { method: 'POST', headers: { 'content-type': 'application/json', ...headers }, body, signal };
  const response = await routeTo(url)
    .then((dispatcher) => request(url, { ...options, dispatcher }))
    .catch((error: unknown) => {
      if (error instanceof InputError) throw new ModelError('refused', error.message);
      const proxySaid = /^Proxy response \((\d+)\)/.exec(error instanceof Error ? error.message : '')?.[1];
      if (proxySaid) {
        const mend = 'Check HTTPS_PROXY, or name the host in NO_PROXY.';
        throw new ModelError('unreachable', `The proxy answered ${proxySaid} when asked for ${endpoint.host}. ${mend}`);
      }
      const code = codeOf(error) ?? 'no answer';
      throw BROKEN_OFF.includes(code) ? cutStream(endpoint) : unreachable(endpoint, code);
    });
  // A cancel that comes before anyone reads the body is not an error of its own.
  response.body.on('error', () => undefined);
  const header = (name: string): string => String(response.headers[name] ?? '');
  if (response.statusCode >= 300)
    throw faultOf(endpoint, response.statusCode, await errorBodyOf(response.body), retryAfterOf(header('retry-after')));
  return { type: header('content-type'), chunks: chunksOf(endpoint, response.body, onBytes) };
}
