import type { Dispatcher } from 'undici';
import { InputError } from './errors';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
// A model on a CPU can be silent for longer than the library would wait, so callers keep their own time.
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };

let direct: Dispatcher | undefined;
let proxied: Dispatcher | undefined;

/** The way to an address, by `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. A proxy cannot reach this machine's own servers. */
export async function routeTo({ hostname }: URL): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('./http-sdk');
  if (LOOPBACK.test(hostname)) return (direct ??= new Agent(PATIENT));
  const [httpProxy, httpsProxy] = ['http_proxy', 'https_proxy'].map(proxyIn);
  return (proxied ??= new EnvHttpProxyAgent({ ...PATIENT, httpProxy, httpsProxy, proxyTunnel: false }));
}

/** No message quotes it, as it may hold a password. */
function proxyIn(variable: string): string {
  const given = (process.env[variable] || process.env[variable.toUpperCase()] || '').trim();
  const address = given === '' || given.includes('://') ? given : `http://${given}`;
  if (address !== '' && !URL.canParse(address)) throw new InputError(`${variable.toUpperCase()} is not a web address.`);
  return address;
}

/** `fetch` through the user's proxy. */
export async function get(url: URL, init: { headers: Record<string, string>; signal: AbortSignal }): Promise<Response> {
  const { fetch } = await import('./http-sdk');
  return fetch(url, { ...init, dispatcher: await routeTo(url) });
}
