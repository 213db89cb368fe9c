import * as z from 'zod/mini';
import { InputError, messageOf } from '../support/errors';
import { get } from '../support/network';
import type { Control } from '../support/progress';
import { GitError } from './git';
import { remotesIn, type Remote } from './remotes';
import type { Repository } from './repository';
import { gitOnline } from './user-git';

export interface PullRequest {
  number: number;
  head: string;
  /** The tip of the branch that it is to be merged into. */
  target: string;
  description?: string;
  notes: string[];
}

const PULL_URL = /^https?:\/\/([^/]+)\/(.+?)\/(?:pull|pulls|-\/merge_requests)\/(\d+)(?:[/?#].*)?$/;
const API_PATIENCE_MS = 15_000;
const details = z.object({
  title: z.string(),
  body: z.nullish(z.string()),
  base: z.object({ ref: z.string(), sha: z.optional(z.string()) }),
});

export function namesPullRequest(text: string): boolean {
  return /^#\d+$/.test(text) || /^https?:\/\//.test(text);
}

/** Fetches a pull request, as `#123` or a URL, from one of the repository's own remotes and from nowhere else. */
export async function fetchPullRequest(
  repository: Repository,
  given: string,
  control: Control = {},
): Promise<PullRequest> {
  const { remote, number } = await locate(repository, given);
  const fetchRef = async (...sources: string[]): Promise<string | undefined> => {
    let failure: GitError | undefined;
    for (const source of sources) {
      try {
        return await fetchCommit(repository, remote.name, source, control);
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        if (!/couldn't find remote ref|invalid refspec/.test(error.message)) failure ??= error;
      }
    }
    if (failure) throw new InputError(`${remote.name} could not be read. ${failure.message}`);
    return undefined;
  };
  const refs = (tip: string): string[] => [`refs/pull/${number}/${tip}`, `refs/merge-requests/${number}/${tip}`];

  const head = await fetchRef(...refs('head'));
  if (!head) throw new InputError(`${remote.name} has no pull request ${number}`);
  const described = await describe(remote, number, control.signal);
  const notes = typeof described === 'string' ? [`Its description was not read: ${described}.`] : [];
  const known = typeof described === 'string' ? undefined : described;

  let target = known && (await fetchRef(`refs/heads/${known.base.ref}`));
  // Once it is merged, the branch holds it. The host remembers where the branch was before.
  if (known?.base.sha && (!target || (await repository.mergeBase(target, head)) === head))
    target = await repository.commitOf(known.base.sha);
  if (!target) {
    const trialMerge = await fetchRef(...refs('merge'));
    target = trialMerge ? await repository.commitOf(`${trialMerge}^1`) : await fetchRef('HEAD');
    if (!trialMerge) notes.push(`Its base is not known, so the default branch of ${remote.name} was taken.`);
  }
  if (!target) throw new InputError(`the base of pull request ${number} was not found. Name it with --base`);
  return { number, head, target, description: known && `${known.title}\n\n${known.body ?? ''}`, notes };
}

async function locate({ root }: Repository, given: string): Promise<{ remote: Remote; number: number }> {
  const remotes = await remotesIn(root);
  if (remotes.length === 0) throw new InputError('this repository has no remote to fetch a pull request from');

  const [, host = '', project = '', number = /^#(\d+)$/.exec(given)?.[1]] = PULL_URL.exec(given) ?? [];
  if (number === undefined) throw new InputError("this is not a pull request's URL");
  const isAt = ({ site }: Remote): boolean =>
    `${site?.host ?? ''}/${site?.project ?? ''}`.toLowerCase() ===
    `${host.replace(/:\d+$/, '')}/${project}`.toLowerCase();
  // In a fork, pull requests live upstream.
  const remote = host
    ? remotes.find(isAt)
    : (['upstream', 'origin'].flatMap((name) => remotes.filter((one) => one.name === name))[0] ?? remotes[0]);
  if (!remote) throw new InputError(`no remote of this repository is ${host}/${project}. Add it with "git remote add"`);
  return { remote, number: Number(number) };
}

/** Writes under refs/patchjury/ only, so no branch moves. */
async function fetchCommit(
  repository: Repository,
  remote: string,
  source: string,
  control: Control,
): Promise<string | undefined> {
  const ref = `refs/patchjury/${remote}/${source.replace(/^refs\//, '')}`;
  const flags = [
    '--progress',
    '--no-tags',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    '--no-auto-maintenance',
    '--no-prune',
    '--refmap=',
  ];
  await gitOnline(repository.root, ['fetch', ...flags, '--end-of-options', remote, `+${source}:${ref}`], control);
  return repository.commitOf(ref);
}

/** The title, text and base from GitHub's API, or why they could not be had. */
async function describe(
  { site }: Remote,
  number: number,
  signal?: AbortSignal,
): Promise<z.infer<typeof details> | string> {
  if (!site) return 'the remote is not on a web host';
  const named = process.env.GITHUB_API_URL || undefined;
  const api = named ?? usualApiOf(site);
  // A remote's address must not be enough to be sent the user's token.
  const isTrusted = named !== undefined || site.host === 'github.com';
  const variable = isTrusted ? ['GH_TOKEN', 'GITHUB_TOKEN'].find((name) => process.env[name]?.trim()) : undefined;
  const token = variable && process.env[variable]?.trim();
  // The error for a bad header would quote it.
  if (token && /[^!-~]/.test(token)) return `${variable} holds characters that no token has`;
  try {
    const response = await get(new URL(`${api}/repos/${site.project}/pulls/${number}`), {
      headers: { accept: 'application/vnd.github+json', ...(token && { authorization: `Bearer ${token}` }) },
      signal: AbortSignal.any([AbortSignal.timeout(API_PATIENCE_MS), ...(signal ? [signal] : [])]),
    });
    if (!response.ok) {
      await response.body?.cancel();
      const signIn = isTrusted
        ? 'set GITHUB_TOKEN'
        : `set GITHUB_TOKEN, and name this GitHub Enterprise host with GITHUB_API_URL=${api}`;
      return refusalOf(response, api, variable, signIn);
    }
    return details.safeParse(await response.json()).data ?? `${api} did not answer as GitHub does`;
  } catch (error) {
    signal?.throwIfAborted();
    return `${api} could not be reached (${messageOf(error)})`;
  }
}

function usualApiOf({ host, origin }: NonNullable<Remote['site']>): string {
  return host === 'github.com' || host.endsWith('.ghe.com') ? `https://api.${host}` : `${origin}/api/v3`;
}

/** `variable` holds the token that was sent, if one was. */
function refusalOf({ status, headers }: Response, api: string, variable: string | undefined, signIn: string): string {
  const isSpent = headers.get('x-ratelimit-remaining') === '0' || headers.has('retry-after');
  if (status === 429 || (status === 403 && isSpent))
    return `${api} is at its rate limit. ${variable ? 'Try again later' : `For a higher one, ${signIn}`}`;
  if (!variable) return `${api} answered ${status}. For a private repository, ${signIn}`;
  if (status === 401) return `${api} refused the token in ${variable}`;
  return `${api} answered ${status}. The token in ${variable} may not give access to this repository`;
}
