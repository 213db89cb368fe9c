import * as z from 'zod/mini';
import { codeOf, InputError, messageOf } from '../support/errors';
import { get } from '../support/network';

export const HUB_FILES = z.array(z.object({ path: z.string(), size: z.number(), digest: z.string() }));
/** `digest` is a SHA-256 for a large file, and git's object id for any other. */
export type HubFile = z.infer<typeof HUB_FILES>[number];

const TREE = z.array(
  z.object({
    type: z.string(),
    path: z.string(),
    size: z.optional(z.number()),
    oid: z.optional(z.string()),
    lfs: z.optional(z.object({ oid: z.string() })),
  }),
);

const LONGEST_SILENCE_MS = 30_000;

/** Also keeps a name from leaving the cache folder. */
export function isHubName(name: string): boolean {
  return /^(\w[\w.-]*\/)?\w[\w.-]*$/.test(name);
}

function endpoint(): URL {
  const address = process.env.HF_ENDPOINT || 'https://huggingface.co';
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) throw new InputError('HF_ENDPOINT is not a web address');
  return new URL(address.replace(/\/*$/, '/'));
}

export function networkProblem(error: unknown): string {
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  return codeOf(cause) ?? messageOf(cause);
}

async function ask(model: string, url: URL, headers: Record<string, string>, signal?: AbortSignal): Promise<Response> {
  if (/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) {
    throw new InputError(`${model} is not downloaded yet, and HF_HUB_OFFLINE is set`);
  }
  const token = process.env.HF_TOKEN?.trim();
  // The error for a bad header would quote it.
  if (token && /[^!-~]/.test(token)) throw new InputError('HF_TOKEN holds characters that no token has');
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error('no answer')), LONGEST_SILENCE_MS);
  const { host } = endpoint();
  // fetch drops the token when it is redirected to another host, as it is for large files.
  const response = await get(url, {
    headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) },
    signal: signal ? AbortSignal.any([signal, silence.signal]) : silence.signal,
  })
    .catch((error: unknown) => {
      signal?.throwIfAborted();
      throw new InputError(`${model} is not downloaded yet, and ${host} cannot be reached (${networkProblem(error)})`);
    })
    .finally(() => clearTimeout(timer));
  if (response.ok) return response;
  await response.body?.cancel();
  const { status } = response;
  if (status === 403) throw new InputError(`${host} refuses access to ${model}. A gated model needs HF_TOKEN.`);
  // The hub does not tell strangers whether a model is private or absent.
  if (status === 401 || status === 404) {
    throw new InputError(`${model} is neither a folder nor a model on ${host}. A private or gated one needs HF_TOKEN.`);
  }
  throw new InputError(`${host} answered ${status} when asked for ${model}`);
}

export async function listHubFiles(model: string, signal?: AbortSignal): Promise<HubFile[]> {
  const files: HubFile[] = [];
  const url = new URL(`api/models/${model}/tree/main?recursive=true`, endpoint());
  for (;;) {
    const response = await ask(model, url, {}, signal);
    const entries = TREE.safeParse(await response.json().catch(() => undefined)).data;
    signal?.throwIfAborted();
    if (!entries) throw new InputError(`${url.host} did not answer as a model hub does`);
    for (const { type, path, size = 0, oid = '', lfs } of entries) {
      if (type === 'file') files.push({ path, size, digest: lfs?.oid ?? oid });
    }
    // Only the query is taken: a mirror's link may name the hub behind it.
    const next = /<[^>?]*(\?[^>]*)>;\s*rel="next"/.exec(response.headers.get('link') ?? '')?.[1];
    if (next === undefined || next === url.search) return files;
    url.search = next;
  }
}

/** The status is 206 if the hub starts at `offset`, and 200 if it sends the whole file anyway. */
export function requestHubFile(model: string, path: string, offset: number, signal?: AbortSignal): Promise<Response> {
  const url = new URL(`${model}/resolve/main/${path}`, endpoint());
  return ask(model, url, offset ? { range: `bytes=${offset}-` } : {}, signal);
}
