import { InputError } from '../support/errors';
import type { Peer } from './faults';
import type { ModelName, ModelSpec } from './model-spec';

const HOMES = {
  openai: { url: 'https://api.openai.com/v1', urlVariable: 'OPENAI_BASE_URL', keyVariable: 'OPENAI_API_KEY' },
  anthropic: { url: 'https://api.anthropic.com', urlVariable: 'ANTHROPIC_BASE_URL', keyVariable: 'ANTHROPIC_API_KEY' },
  ollama: { url: 'http://127.0.0.1:11434', urlVariable: 'OLLAMA_HOST', keyVariable: undefined },
};
type Served = keyof typeof HOMES;

/** Local servers are given stand-ins such as `none`, and taking those out of replies would damage them. */
const SHORTEST_SECRET = 8;

export interface Endpoint extends Peer {
  /** Of the provider's API, with no slash at its end. */
  url: URL;
}

/** No message quotes the address, which may hold a secret. */
function parseAddress(address: string, provider: Served): URL {
  const url = /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  if (!url) throw new InputError('The endpoint must be a web address, such as http://127.0.0.1:8080/v1');
  if (url.username || url.password) throw new InputError('The endpoint may not hold a password. Give a key instead.');
  const path = url.pathname.replace(/\/+$/, '').replace(/\/(chat\/completions|messages|api\/chat)$/, '');
  if (provider === 'ollama') url.pathname = `${path.replace(/\/(v1|api)$/, '')}/api`;
  else url.pathname = provider === 'openai' ? path || '/v1' : `${path.replace(/\/v1$/, '')}/v1`;
  return url;
}

function usualAddress(provider: Served): string {
  const address = process.env[HOMES[provider].urlVariable]?.trim() || HOMES[provider].url;
  if (provider !== 'ollama' || address.includes('://')) return address;
  return `http://${address}${/:\d+$/.test(address) ? '' : ':11434'}`;
}

/** A key goes only where it was plainly meant to: a hosted provider's never to an endpoint that merely speaks its protocol. */
function keyVariableFor(provider: Served, url: URL, isTheEndpoint: boolean): string | undefined {
  if (url.hash) {
    const variable = url.hash.slice(1);
    if (process.env[variable]?.trim()) return variable;
    throw new InputError('The environment variable named after the # of the endpoint is not set');
  }
  if (isTheEndpoint && process.env.PATCHJURY_API_KEY) return 'PATCHJURY_API_KEY';
  const usual = usualAddress(provider);
  return URL.canParse(usual) && new URL(usual).origin === url.origin ? HOMES[provider].keyVariable : undefined;
}

export function endpointOf(provider: Served, { name, ownEndpoint }: ModelName, spec: ModelSpec): Endpoint {
  const named = ownEndpoint ?? (spec.endpoint?.trim() || undefined);
  const url = parseAddress(named ?? usualAddress(provider), provider);
  const given = ownEndpoint === undefined ? spec.apiKey?.trim() : undefined;
  const isTheEndpoint = named !== undefined && ownEndpoint === undefined;
  const variable = given ? undefined : keyVariableFor(provider, url, isTheEndpoint);
  const key = (variable ? process.env[variable]?.trim() : given) || undefined;
  url.hash = '';
  const id = `${provider}:${name}`;
  const home = HOMES[provider];
  if (!key && home.keyVariable && url.origin === new URL(home.url).origin) {
    throw new InputError(`${id} needs a key in ${home.keyVariable}, or the endpoint of another server (--endpoint).`);
  }
  // The error for a bad header would quote it.
  if (key && /[^!-~]/.test(key)) throw new InputError(`${variable ?? 'The key'} holds characters that no key has`);
  const inQuery = [...url.searchParams].flatMap(([field, value]) =>
    /key|token|secret|sig|code/i.test(field) ? [value] : [],
  );
  const secrets = [key ?? '', encodeURIComponent(key ?? ''), ...inQuery].filter(
    (secret) => secret.length >= SHORTEST_SECRET,
  );
  const keyAdvice = key
    ? `Check the key${variable ? ` in ${variable}` : ''}.`
    : `No key was sent. ${isTheEndpoint ? 'Set PATCHJURY_API_KEY, or end' : 'End'} the endpoint in #VARIABLE to name the variable that holds it.`;
  const redact = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[key]'), text);
  return { id, host: url.host, url, key, keyAdvice, redact };
}
