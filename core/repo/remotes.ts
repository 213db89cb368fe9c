import { askGit, splitOnNul } from './git';

/** It holds no URL, as one may carry a password. */
export interface Remote {
  name: string;
  /** Absent for a remote on this disk. */
  site?: { origin: string; host: string; project: string };
}

export async function remotesIn(root: string): Promise<Remote[]> {
  const entries = splitOnNul(await askGit(root, ['config', '-z', '--get-regexp', String.raw`^remote\..*\.url$`]));
  return entries.map((entry) => {
    const [key = '', url = ''] = entry.split('\n');
    return remoteAt(key.slice('remote.'.length, -'.url'.length), url);
  });
}

export function remoteAt(name: string, url: string): Remote {
  const [, scheme, host, port = '', project] =
    /^(?:(https?|ssh|git):\/\/)?(?:[^@/]+@)?([\w.-]{2,})(:\d+(?=\/))?[:/]\/?(.+?)(?:\.git)?\/?$/.exec(url) ?? [];
  if (!host || !project || (scheme === undefined && !/^[^/]+:/.test(url))) return { name };
  const origin = scheme?.startsWith('http') ? `${scheme}://${host}${port}` : `https://${host}`;
  return { name, site: { host, project, origin } };
}
