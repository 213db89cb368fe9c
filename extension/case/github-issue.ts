// Finds and reads an issue on GitHub. Signing in is left to the caller, so this runs without VS Code.
import * as z from 'zod/mini';
import type { Remote } from '../../server/protocol';
import { messageOf } from '../ui/plain-text';

export interface IssueAddress {
  /** VS Code's authentication provider for the site. */
  provider: 'github' | 'github-enterprise';
  /** Only ever GitHub's own, or that of the enterprise site which the user has named. */
  api: string;
  project: string;
  number: string;
}

/** A refusal that signing in, or signing in again, may lift. */
export class SignInMayHelp extends Error {}

const NUMBER = /^(?:([\w.-]+\/[\w.-]+)#|#)?(\d{1,10})$/;
const ISSUE_URL = /^https?:\/\/([^/\s]+)\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/(\d{1,10})(?:[/?#]\S*)?$/i;
const PROJECT = /^[\w.-]+\/[\w.-]+$/;
const GITHUB = { provider: 'github', api: 'https://api.github.com' } as const;
const PATIENCE_MS = 20_000;
const issueSchema = z.object({ title: z.string(), body: z.nullish(z.string()) });

/** Whether a text is no issue itself, and only points to one. */
export function namesIssue(text: string): boolean {
  return NUMBER.test(text.trim()) || ISSUE_URL.test(text.trim());
}

/** Reads `12`, `#12`, `owner/name#12` or a URL. `enterprise` must come from the user's own settings. */
export function issueAddress(given: string, remotes: readonly Remote[], enterprise?: string): IssueAddress {
  const [, host, inUrl, numberInUrl] = ISSUE_URL.exec(given.trim()) ?? [];
  if (host && inUrl && numberInUrl) {
    const site = siteOf(host, enterprise);
    if (site) return { ...site, project: inUrl, number: numberInUrl };
    throw new Error(`${host} is not GitHub. For GitHub Enterprise, set github-enterprise.uri in your user settings.`);
  }
  const [, named, number] = NUMBER.exec(given.trim()) ?? [];
  if (!number) throw new Error("Give an issue's number, such as 123 or owner/name#123, or its URL.");
  // In a fork, issues live upstream.
  const precedence = ({ name }: Remote): number => ['origin', 'upstream'].indexOf(name);
  for (const { site: remote } of [...remotes].sort((first, second) => precedence(second) - precedence(first))) {
    const site = remote && PROJECT.test(remote.project) && siteOf(remote.host, enterprise);
    if (site) return { ...site, project: named ?? remote.project, number };
  }
  if (named) return { ...GITHUB, project: named, number };
  throw new Error(`This folder has no GitHub remote to find issue ${number} in. Give the issue's URL instead.`);
}

function siteOf(host: string, enterprise?: string): Pick<IssueAddress, 'provider' | 'api'> | undefined {
  const name = host.toLowerCase().replace(/:\d+$/, '');
  if (/^(www\.|ssh\.)?github\.com$/.test(name)) return GITHUB;
  const own = enterprise && URL.canParse(enterprise) ? new URL(enterprise) : undefined;
  if (own?.hostname !== name) return undefined;
  const api = name.endsWith('.ghe.com') ? `https://api.${name}` : `${own.origin}/api/v3`;
  return { provider: 'github-enterprise', api };
}

/** The issue's title and text, as Markdown. `fetch` drops the token if it is redirected to another origin. */
export async function fetchIssue(address: IssueAddress, token?: string, signal?: AbortSignal): Promise<string> {
  const { api, project, number } = address;
  const { host } = new URL(api);
  let response: Response;
  let answer: unknown;
  try {
    response = await fetch(`${api}/repos/${project}/issues/${number}`, {
      headers: { accept: 'application/vnd.github+json', ...(token && { authorization: `Bearer ${token}` }) },
      signal: AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(signal ? [signal] : [])]),
    });
    answer = await response.json().catch(() => undefined);
    signal?.throwIfAborted();
  } catch (error) {
    signal?.throwIfAborted();
    throw new Error(`${host} could not be reached: ${messageOf((error as Error).cause ?? error)}`, { cause: error });
  }
  if (!response.ok) throw refusal(response, `${project}#${number}`, token !== undefined);
  const issue = issueSchema.safeParse(answer).data;
  if (!issue) throw new Error(`${host} did not answer as GitHub does.`);
  return `# ${issue.title}\n\n${issue.body ?? ''}`;
}

function refusal({ status, headers }: Response, issue: string, isSignedIn: boolean): Error {
  const unlessSignedIn = (message: string, hint: string): Error =>
    isSignedIn ? new Error(message) : new SignInMayHelp(`${message} ${hint}`);
  const isSpent = headers.get('x-ratelimit-remaining') === '0';
  if (status === 429 || (status === 403 && (isSpent || headers.has('retry-after')))) {
    const seconds = Number(headers.get('retry-after') ?? Number(headers.get('x-ratelimit-reset')) - Date.now() / 1000);
    const when = seconds > 0 ? `in ${Math.ceil(seconds / 60)} min` : 'later';
    return unlessSignedIn(`GitHub's rate limit is reached. Try again ${when}.`, 'Signing in raises the limit.');
  }
  if (status === 401)
    return new SignInMayHelp(isSignedIn ? 'GitHub no longer accepts your sign-in.' : `${issue} needs a sign-in.`);
  if (status === 403) {
    const hint = headers.has('x-github-sso') ? ' Its organization requires single sign-on.' : '';
    return unlessSignedIn(`GitHub refuses access to ${issue}.${hint}`, 'Signing in may help.');
  }
  if (status === 404) {
    const message = `${issue} was not found${isSignedIn ? ', or your account may not see it' : ''}.`;
    return unlessSignedIn(message, 'If the repository is private, sign in.');
  }
  if (status === 410) return new Error(`${issue} was deleted, or its repository has issues turned off.`);
  return new Error(`GitHub answered ${status} for ${issue}.`);
}
