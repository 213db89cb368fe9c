import { ModelError, type Fault } from './chat';

/** A fault whose retry is not the usual one for its kind: after the wait that the server named, or never. */
export class TimedFault extends ModelError {
  constructor(
    fault: Fault,
    message: string,
    readonly retryAfterSeconds: number,
  ) {
    super(fault, message);
  }
}

export const LONGEST_RETRY_AFTER_SECONDS = 120;

const OVERFULL =
  /context[ _](length|size|window|limit)|maximum context|(prompt|input) is too long|too many (input )?tokens|exceeds? the (maximum number of tokens|available context)|maximum model length/i;
const NO_TOOLS =
  /not support (tool|function)|(tools?|function)( \w+)? (is |are )?(not|un) ?supported|--jinja|enable-auto-tool-choice|support tool use/i;
const BAD_KEY =
  /API_KEY_INVALID|invalid_api_key|authentication_error|(invalid|incorrect) api[ -]key|api key (not valid|expired)/i;
const NO_CREDIT = /insufficient_quota|exceeded your current quota|credit balance/i;

/** Who is talked to, for messages. */
export interface Peer {
  /** `provider:name` */
  id: string;
  host: string;
  key?: string;
  /** How to mend a refused key. */
  keyAdvice: string;
  /** Takes the key out of what a server said. */
  redact: (text: string) => string;
}

export function overfull(id: string, detail: string): ModelError {
  const mend = 'Give the model a larger window, and state its size (--context-tokens), or shorten the issue.';
  return new ModelError('context', `The prompt does not fit the context window of ${id} (${detail}). ${mend}`);
}

export function cutStream({ host }: Peer): ModelError {
  const mend = 'Try again, and see whether the server crashed or a proxy closed the connection.';
  return new ModelError('cut-stream', `The reply from ${host} was cut off before its end. ${mend}`);
}

export function malformed({ host, id }: Peer): ModelError {
  const mend = 'Check the provider and the endpoint; that of an OpenAI-compatible server usually ends in /v1.';
  return new ModelError('malformed', `${host} sent a malformed reply for ${id}. ${mend}`);
}

export function unreachable({ host }: Peer, code: string): ModelError {
  const cause = code === 'ECONNREFUSED' ? 'refused the connection' : `cannot be reached (${code})`;
  const mend = /CERT|SIGNATURE/.test(code)
    ? 'Name its certificate authority in NODE_EXTRA_CA_CERTS.'
    : 'Start the server, or check the endpoint.';
  return new ModelError('unreachable', `${host} ${cause}. ${mend}`);
}

function wordsOf(body: unknown): string {
  if (typeof body !== 'object' || body === null) return typeof body === 'string' ? body : '';
  const { error, message, detail } = body as Record<string, unknown>;
  const inner = Array.isArray(body) ? (body[0] as unknown) : (message ?? error ?? detail);
  return inner === undefined ? JSON.stringify(body) : wordsOf(inner);
}

/** `body` is what the server said, parsed if it was JSON. An error inside a stream has no status. */
export function faultOf(peer: Peer, status: number | undefined, body: unknown, retryAfter?: number): ModelError {
  const { id, host } = peer;
  // The key goes before the text is shortened, or the start of it could stay.
  const words = peer.redact(wordsOf(body)).replace(/\s+/g, ' ').trim().slice(0, 240);
  const said = [status, /^<(!|html)/i.test(words) ? '' : words].filter(Boolean).join(': ');
  const whole = JSON.stringify(body ?? '');
  const fault = (kind: Fault, message: string, wait = retryAfter): ModelError =>
    wait === undefined ? new ModelError(kind, message) : new TimedFault(kind, message, wait);

  if (status === 407) return new ModelError('refused', 'The proxy wants a password. Put it in its address.');
  // Some servers answer 403 for a limit that was reached, and 400 for a wrong key.
  const isLimit = status === 403 && (NO_CREDIT.test(whole) || /rate.limit/i.test(whole));
  if (!isLimit && (status === 401 || status === 403 || BAD_KEY.test(whole))) {
    const refused = peer.key ? 'refused the key' : 'wants a key';
    return new ModelError('unauthorized', `${host} ${refused} (${said}). ${peer.keyAdvice}`);
  }
  if (status === 402 || NO_CREDIT.test(whole)) {
    return fault('rate-limit', `The account at ${host} has no credit left (${said}). Add some.`, Infinity);
  }
  if (status === 429 || isLimit || /rate_limit/.test(whole)) {
    const wait = retryAfter ? `Try again in ${Math.ceil(retryAfter)} s` : 'Try again later';
    return fault('rate-limit', `${host} is at its rate limit (${said}). ${wait}, or lower the concurrency.`);
  }
  if (status === 413 || OVERFULL.test(whole)) return overfull(id, said);
  if (NO_TOOLS.test(whole) && !whole.includes('reasoning_effort')) {
    const mend = 'Turn on tool calling (--jinja for llama-server), use another model, or generate in one-shot mode.';
    return new ModelError('refused', `${host} does not take tools for ${id} (${said}). ${mend}`);
  }
  if (status === undefined || status >= 500 || status === 408) {
    return fault('server', `The server at ${host} failed (${said}). Try again later, or look at its log.`);
  }
  let mend = 'Check the name of the model and its settings.';
  if (status < 400) mend = 'Redirects are not followed: give the final address as the endpoint.';
  if (status === 404 && id.startsWith('ollama:')) mend = 'Check the endpoint, and fetch the model with "ollama pull".';
  else if (status === 404) mend = 'Check the name of the model, and the endpoint, which usually ends in /v1.';
  return new ModelError('refused', `${host} refused the request for ${id} (${said}). ${mend}`);
}
